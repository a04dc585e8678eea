package main

func Example() {
	main()
	// Output: 16 m/s, 0.00 m from the waterline, 0 divergences
}
