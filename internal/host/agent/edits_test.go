package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
)

func TestConcurrentEditsAreAllKept(t *testing.T) {
	const editors, key = 24, "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
	for module, args := range map[string]func(word string) []any{
		"lineinfile":  func(word string) []any { return []any{"line", word, "create", true} },
		"blockinfile": func(word string) []any { return []any{"block", word, "marker", "# {mark} " + word, "create", true} },
		"ini_file":    func(word string) []any { return []any{"section", "s", "option", word, "value", "1"} },
		"known_hosts": func(word string) []any { return []any{"name", word, "key", word + " " + key} },
	} {
		// Two agents stand for two users; half of the editors come through a link, and the file is new.
		agents := []*Agent{{Native: catalog.NewRunner().Run}, {Native: catalog.NewRunner().Run}}
		dir := t.TempDir()
		paths := []string{filepath.Join(dir, "file"), filepath.Join(dir, "link", "file")}
		if err := os.Symlink(".", filepath.Join(dir, "link")); err != nil {
			t.Fatal(err)
		}
		var all sync.WaitGroup
		for i := range editors {
			all.Go(func() {
				given := append(args(fmt.Sprintf("word%02d", i)), "path", paths[i/2%2])
				result := agents[i%2].handle(t.Context(), &wire.Request{Module: module, Args: value.NewDict(given...)}).Result
				if result.Is("failed") || !result.Is("changed") {
					t.Errorf("%s: %s", module, value.Repr(result))
				}
			})
		}
		all.Wait()
		content, _ := os.ReadFile(paths[0])
		for i := range editors {
			if !strings.Contains(string(content), fmt.Sprintf("word%02d", i)) {
				t.Fatalf("%s lost edit %d:\n%s", module, i, content)
			}
		}
	}
}
