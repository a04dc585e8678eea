//go:build chipmunk

package main

func Example() {
	main()
	// Output: the parked car was pushed from 15 m to 30 m on the server, and to 30 m on the client
}
