package main

func Example() {
	main()
	// Output:
	// on the ferry: true
	// 13 m along the deck, rendered 106 m from the dock
	// corrections: 0
}
