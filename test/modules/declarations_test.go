package modules

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/test/lab"
)

// A manual is what ansible-doc --json says of a module.
type manual struct {
	Doc    struct{ Options map[string]documented }
	Return map[string]documented
}

type documented struct {
	Type, Elements       string
	Required             bool
	Aliases              []string
	Default, Choices     json.RawMessage
	Suboptions, Contains map[string]documented
}

// TestDeclarationsAgreeWithAnsibleDoc compares every option and return value. testdata/departures.txt
// lists where the two differ on purpose, and a line there that no longer applies is an error too.
func TestDeclarationsAgreeWithAnsibleDoc(t *testing.T) {
	lab.Need(t, "ansible-doc")
	args := []string{"--json"}
	for _, declaration := range catalog.All() {
		args = append(args, declaration.FQCN)
	}
	var manuals map[string]manual
	output, err := exec.Command("ansible-doc", args...).Output()
	if err == nil {
		err = json.Unmarshal(output, &manuals)
	}
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, declaration := range catalog.All() {
		theirs, ok := manuals[declaration.FQCN]
		if !ok {
			t.Errorf("Ansible has no module %s", declaration.FQCN)
		}
		found = append(found, optionDepartures(declaration.Name, declaration.Spec(), theirs.Doc.Options)...)
		found = append(found, returnDepartures(declaration.Name, sourceOf(t, declaration), theirs.Return)...)
	}
	listed, err := os.ReadFile("testdata/departures.txt")
	if err != nil {
		t.Fatal(err)
	}
	intended := slices.DeleteFunc(strings.Split(string(listed), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	slices.Sort(found)
	for _, line := range found {
		if !slices.Contains(intended, line) {
			t.Error(line)
		}
	}
	for _, line := range intended {
		if !slices.Contains(found, line) {
			t.Errorf("no longer so: %s", line)
		}
	}
}

func optionDepartures(prefix string, spec argspec.Spec, theirs map[string]documented) (found []string) {
	for name := range theirs {
		if name == "free_form" {
			name = "_raw_params"
		}
		if _, ok := spec.Option(name); !ok {
			found = append(found, prefix+"."+name+" is missing")
		}
	}
	for _, option := range spec.Options {
		path := prefix + "." + option.Name
		doc, ok := theirs[option.Name]
		if !ok {
			if !strings.HasPrefix(option.Name, "_") { // those are set by the controller
				found = append(found, path+" is not documented")
			}
			continue
		}
		compare := func(what string, ours, theirs any) {
			if fmt.Sprint(ours) != fmt.Sprint(theirs) {
				found = append(found, fmt.Sprintf("%s: %s is %v, not %v", path, what, ours, theirs))
			}
		}
		if doc.Type != "" {
			compare("type", option.Type, doc.Type)
		}
		if doc.Elements != "" {
			compare("elements", option.Elements, doc.Elements)
		}
		compare("required", option.Required, doc.Required)
		compare("aliases", slices.Sorted(slices.Values(option.Aliases)), slices.Sorted(slices.Values(doc.Aliases)))
		compare("choices", sortedTexts(option.Choices), documentedChoices(doc.Choices))
		compare("default", value.Repr(option.Default), value.Repr(documentedDefault(option.Type, doc.Default)))
		if option.Nested != nil {
			found = append(found, optionDepartures(path, *option.Nested, doc.Suboptions)...)
		}
	}
	return found
}

func sortedTexts(values []value.Value) (texts []string) {
	for _, v := range values {
		texts = append(texts, value.Str(v))
	}
	slices.Sort(texts)
	return texts
}

// documentedChoices reads a list, or a mapping that describes each choice.
func documentedChoices(raw json.RawMessage) []string {
	switch choices, _ := value.ParseJSON(string(raw)); choices := choices.(type) {
	case *value.Dict:
		return slices.Sorted(slices.Values(choices.Names()))
	case *value.List:
		return sortedTexts(choices.Items())
	}
	return nil
}

func documentedDefault(kind argspec.Type, raw json.RawMessage) value.Value {
	parsed, _ := value.ParseJSON(string(raw))
	if converted, err := argspec.Convert(kind, parsed); err == nil && parsed != nil {
		return converted
	}
	return parsed
}

// sourceOf returns the code that makes a module's result: that of its package, of the runner, and of the controller's half.
func sourceOf(t *testing.T, declaration module.Declaration) string {
	own := strings.TrimPrefix(reflect.TypeOf(declaration.New()).Elem().PkgPath(), "fixpoint/")
	var source []byte
	for _, folder := range []string{own, "internal/host/module/catalog", "internal/action/transfer"} {
		paths, _ := filepath.Glob(filepath.Join(lab.Root(), folder, "*.go"))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.HasSuffix(path, "_test.go") {
				source = append(source, text...)
			}
		}
	}
	return regexp.MustCompile(`(arg|alias|doc):"[^"]*"`).ReplaceAllString(string(source), "")
}

// returnDepartures finds the documented return values that the code never names. tools/twins compares what they hold.
func returnDepartures(prefix, source string, theirs map[string]documented) (found []string) {
	for name, doc := range theirs {
		if strings.Contains(source, `"`+strings.TrimSuffix(name, "_lines")+`"`) || strings.Contains(source, `ret:"`+name+`,`) {
			found = append(found, returnDepartures(prefix+"."+name, source, doc.Contains)...)
		} else {
			found = append(found, prefix+"."+name+" is never returned")
		}
	}
	return found
}
