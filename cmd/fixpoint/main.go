// Command fixpoint runs Ansible projects.
package main

import (
	"os"

	"fixpoint/internal/cli"
	"fixpoint/internal/host/agent"
)

// version is set by the linker.
var version string

func main() {
	if agent.Called(os.Args) {
		os.Exit(agent.Main(os.Args))
	}
	os.Exit(cli.Main(version))
}
