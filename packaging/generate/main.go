// Command generate writes what packages hold beside the binary: man pages, completions and links.
//
//	generate DIR VERSION DATE
//
// DIR/fixpoint and DIR/links are each laid out like /usr.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"fixpoint/internal/cli"
)

func main() {
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: generate DIR VERSION DATE")
		os.Exit(2)
	}
	if err := generate(os.Args[1], edition{version: os.Args[2], date: os.Args[3]}); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate(dir string, e edition) error {
	err := writeProgram(filepath.Join(dir, "fixpoint"), "fixpoint", e)
	links := filepath.Join(dir, "links")
	for name := range cli.Links() {
		err = errors.Join(err, writeProgram(links, name, e),
			os.MkdirAll(filepath.Join(links, "bin"), 0o755), os.Symlink("fixpoint", filepath.Join(links, "bin", name)))
	}
	return err
}

// writeProgram writes the man pages and completions of one of the binary's names.
func writeProgram(prefix, name string, e edition) error {
	root, err := cli.Describe(name)
	if err != nil {
		return err
	}
	files := map[string]func(io.Writer) error{
		"bash-completion/completions/" + name:         func(w io.Writer) error { return root.GenBashCompletionV2(w, true) },
		"zsh/site-functions/_" + name:                 root.GenZshCompletion,
		"fish/vendor_completions.d/" + name + ".fish": func(w io.Writer) error { return root.GenFishCompletion(w, true) },
	}
	paged := []*cobra.Command{root}
	if root.Groups() != nil {
		paged = append(paged, root.Commands()...)
	}
	for _, command := range paged {
		files["man/man1/"+pageName(command)+".1.gz"] = func(w io.Writer) error {
			packed := gzip.NewWriter(w)
			_, err := io.WriteString(packed, manPage(command, e))
			return errors.Join(err, packed.Close())
		}
	}
	for file, render := range files {
		var content bytes.Buffer
		path := filepath.Join(prefix, "share", file)
		if err := errors.Join(render(&content), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content.Bytes(), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
