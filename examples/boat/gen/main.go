// Command gen compiles the boat's kernel.
package main

import (
	"log"

	"github.com/slipstream/slipstream/examples/boat/model"
	"github.com/slipstream/slipstream/simd/kernel/generate"
)

func main() {
	if err := generate.Write("compiled", generate.Kernel("Sail", model.Sail)); err != nil {
		log.Fatal(err)
	}
}
