package main

func Example() {
	main()
	// Output:
	// the car migrates to the destination server
	// the client reconnects to the destination server
	// epoch 1, inputs missed 0, corrections 0
}
