package chain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/deploy/spec"
)

func TestExports(t *testing.T) {
	text, targets := spec.Export{From: "deploy.x", Pattern: "a|b"}, spec.Export{From: "deploy.x", Format: "targets"}
	for _, c := range []struct {
		export  spec.Export
		outputs []string
		want    string
	}{
		{text, []string{"a", "a"}, "a <nil>"},
		{text, []string{"a", "b"}, "disagree"},
		{text, []string{"ab"}, "does not match"},
		{text, nil, "no run set x"},
		{targets, []string{`["a"]`, `[]`, `[{"host":"b","port":22}]`}, `["a",{"host":"b","port":22}] <nil>`},
		{targets, []string{`["a"]`, `[{"host":"a","port":2}]`}, "given twice"},
		{targets, []string{`["{{ x }}"]`}, "no host name"},
		{targets, []string{`[{"host":"a","usr":"x"}]`}, "unknown field usr"},
	} {
		var batches []map[string]chain.Output
		for _, output := range c.outputs {
			batches = append(batches, map[string]chain.Output{"x": {Text: output, List: output[0] == '['}})
		}
		exports, err := chain.Exports(&spec.Job{Exports: map[string]spec.Export{"e": c.export}}, batches)
		if got := fmt.Sprint(exports["e"], " ", err); !strings.Contains(got, c.want) {
			t.Errorf("%v: %s, want %s", c.outputs, got, c.want)
		}
	}
}

func TestTerraform(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tf.json")
	if err := os.WriteFile(path, []byte("\ufeff"+`{"a": {"value": "x"}, "b": {"value": [ 1, 2 ]}, "c": {"sensitive": true, "value": "y"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a": "x<nil>", "b": "[1,2]<nil>", "c": "is sensitive", "d": "has no output d"} {
		if got := fmt.Sprint(chain.Terraform(path)(name)); !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}
