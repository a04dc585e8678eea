package main

func Example() {
	main()
	// Output:
	// the driver changes from client 0 to client 1
	// player 1 is in seat 0; boosting: false
	// the driver changes from client 1 to client 2
	// player 1 is in seat 1; boosting: true
}
