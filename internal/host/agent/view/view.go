// Package view builds a throwaway copy-on-write view of a host, in which a playbook can really run.
//
// Five processes take part. Root's agent stays outside: it lays the overlays, fetches downloads and
// watches the limits. It starts the launcher, which gives the view a control group, and which starts
// init, the first process of the view. Init closes the view, gives up its privileges, starts the
// door and its witness, and becomes the view's systemd. The door runs whatever the controller would run on a login.
// Each of the first three dies with its parent, and the kernel ends everything else with init.
package view

import (
	"fmt"
	"os"
)

// Role, after wire.AgentFlag, starts one of the view's own processes.
const Role = "view"

// Cache is where an agent inside the view keeps Python modules, apart from what the play changes.
func Cache() string { return fmt.Sprintf("/dev/shm/.fixpoint-%d", os.Geteuid()) }
