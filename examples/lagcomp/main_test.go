package main

func Example() {
	main()
	// Output:
	// hit without rewind: false
	// hit with rewind: true
}
