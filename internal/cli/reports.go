package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fixpoint/internal/lib/wholefile"
)

// reportMode keeps a report to its owner, since it tells what is on the hosts.
const reportMode = 0o600

// checkReports finds out whether reports can be written, before any host is touched.
func (a *app) checkReports(names []string) error {
	for _, name := range names {
		if strings.HasSuffix(name, "/") {
			return fmt.Errorf("the report cannot be written: %s names a folder", name)
		}
		if isProjectFile(a.config.Abs(name)) {
			return fmt.Errorf("%s holds YAML, and would be overwritten: name another file to write", name)
		}
		if err := wholefile.CheckWritable(a.config.Abs(name)); err != nil {
			return fmt.Errorf("the report cannot be written: %w", err)
		}
	}
	return nil
}

// isProjectFile reports whether a file is YAML that no report has been written to, such as a
// playbook that is taken for a flag's value.
func isProjectFile(path string) bool {
	if extension := filepath.Ext(path); extension != ".yml" && extension != ".yaml" {
		return false
	}
	content, _ := os.ReadFile(path) // what is not there is not lost
	return len(content) > 0 && !json.Valid(content)
}

// writeReports writes each report in the format that its name asks for.
func (a *app) writeReports(names []string, render func(name string) ([]byte, error)) error {
	var failures []error
	for _, name := range names {
		content, err := render(name)
		if err == nil {
			err = wholefile.WriteWithMode(a.config.Abs(name), content, reportMode)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
