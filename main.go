// Bitlens is a visual packet inspector for multiplayer games. It shows what
// quantizing and packing do to motion, and which bits of a packet hold what.
//
// Run it with no arguments for the window, or with --help for the commands.
package main

import (
	"os"

	"bitlens/inspector"
)

func main() {
	os.Exit(inspector.Main(os.Args[1:]))
}
