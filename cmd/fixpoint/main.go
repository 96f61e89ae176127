// Command fixpoint runs Ansible projects.
package main

import (
	"os"

	"fixpoint/internal/cli"
	"fixpoint/internal/deploy/confine"
	"fixpoint/internal/host/agent"
)

// version is set by the linker.
var version string

func main() {
	if agent.Called(os.Args) {
		os.Exit(agent.Main(os.Args))
	}
	if confine.Called(os.Args) {
		os.Exit(confine.Main(os.Args, os.Stdin, os.Stderr))
	}
	os.Exit(cli.Main(version))
}
