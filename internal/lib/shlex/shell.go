package shlex

import (
	"path"
	"slices"
	"strings"
)

// Shell reads a shell's command line, such as /usr/bin/env bash -l. It returns the words without the
// shell's own flags, and whether it takes any script that sh does.
func Shell(line string) (words []string, likeSh bool) {
	words = strings.Fields(line)
	for i, word := range words {
		name := path.Base(word)
		if likeSh = slices.Contains([]string{"sh", "ash", "dash", "bash"}, name); likeSh || isOtherShell(name) {
			return words[:i+1], likeSh
		}
	}
	return words, false
}

func isOtherShell(name string) bool {
	return slices.Contains([]string{"ksh", "mksh", "zsh", "csh", "tcsh", "fish"}, name)
}
