package shlex

import (
	"path"
	"strings"
)

// Shell reads a shell's command line, such as /usr/bin/env bash -l. It returns the words without the
// shell's own flags, and whether it takes any script that sh does.
func Shell(line string) (words []string, likeSh bool) {
	words = strings.Fields(line)
	for i, word := range words {
		switch path.Base(word) {
		case "sh", "ash", "dash", "bash":
			return words[:i+1], true
		case "ksh", "mksh", "zsh", "csh", "tcsh", "fish":
			return words[:i+1], false
		}
	}
	return words, false
}
