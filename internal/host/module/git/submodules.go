package git

import "strings"

// updateSubmodules touches the submodules only if one is to move, since that resets
// the addresses of all of them and, with force, discards their edits.
func (k *checkout) updateSubmodules() {
	if !k.Recursive || !k.call.Exists(k.Dest+"/.gitmodules") {
		return
	}
	before := k.submoduleStates()
	update := []string{"submodule", "update", "--init", "--recursive"}
	if k.TrackSubmodules {
		update = append(update, "--remote")
	}
	if k.err != nil || k.submodulesSettled(update, before) {
		return
	}
	if k.Force {
		update = append(update, "--force")
	}
	k.do("submodule", "sync")
	k.do(update...)
	if k.submoduleStates() != before {
		k.note("submodule update")
		k.result.Set("submodules_changed", true)
	}
}

func (k *checkout) submoduleStates() string { return k.ask("submodule", "status", "--recursive") }

func (k *checkout) submodulesSettled(update []string, before string) bool {
	if k.TrackSubmodules {
		// Only git knows which branch each follows. Without force, its update harms nothing.
		_, err := k.call.Perform(k.command(update))
		return err == nil && k.submoduleStates() == before
	}
	for line := range strings.Lines(k.ask("submodule", "status")) {
		// The marks are for missing, at another commit and in conflict.
		if strings.ContainsAny(line[:1], "-+U") {
			return false
		}
	}
	return true
}
