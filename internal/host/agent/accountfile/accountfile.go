// Package accountfile reads files in the form of /etc/passwd and /etc/group.
package accountfile

import (
	"iter"
	"os"
	"strings"
)

// Records yields the fields of each line, however many it has. A file that cannot be read has none.
func Records(path string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		text, _ := os.ReadFile(path)
		for line := range strings.Lines(string(text)) {
			if !yield(strings.Split(strings.TrimSuffix(line, "\n"), ":")) {
				return
			}
		}
	}
}
