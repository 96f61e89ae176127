package cli

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/lib/wholefile"
	"fixpoint/internal/report"
)

func (a *app) packCommand() *cobra.Command {
	var output string
	var asJSON bool
	command := &cobra.Command{
		Use:   "pack [flags] DIR",
		Short: "Pack a project as a reproducible artifact, and print its sha256",
		Args:  arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.explainAsJSON(asJSON, a.pack(a.config.Abs(args[0]), output, asJSON))
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the artifact's `FILE` (default: the folder's name with .tgz, in the working folder)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a *app) pack(dir, output string, asJSON bool) error {
	if output == "" {
		output = filepath.Base(dir) + ".tgz"
	}
	folder, err := artifact.ReadFolder(dir, a.config.Abs(output), a.config.PasswordFiles())
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	if err := folder.Pack(&packed); err != nil {
		return err
	}
	if err := writeArtifact(a.config.Abs(output), packed.Bytes(), len(folder.Private) > 0); err != nil {
		return err
	}
	for _, warning := range folder.Warnings() {
		a.warn(report.Printable(warning, ""))
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
	if asJSON {
		return a.printDeployJSON(struct {
			File    string   `json:"file"`
			SHA256  string   `json:"sha256"`
			LeftOut []string `json:"left_out,omitempty"`
			Private []string `json:"private,omitempty"`
		}{output, sum, folder.LeftOut, folder.Private})
	}
	_, err = fmt.Fprintf(a.out, "%s  %s\n", sum, output)
	return err
}

// writeArtifact lets only the user read an artifact that holds private files.
func writeArtifact(path string, content []byte, private bool) error {
	if !private {
		return wholefile.Write(path, content, 0o644)
	}
	// A file that is replaced would pass its mode on.
	if old, err := os.Stat(path); err == nil && old.Mode().IsRegular() {
		if err := os.Chmod(path, 0o600); err != nil {
			return err
		}
	}
	return wholefile.Write(path, content, 0o600)
}
