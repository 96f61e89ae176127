// Command fixpoint-agent is what fixpoint sends to a host to run its modules.
package main

import (
	"os"

	"fixpoint/internal/host/agent"
)

func main() { os.Exit(agent.Main(os.Args)) }
