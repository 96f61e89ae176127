package pyworker

import (
	"errors"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module/catalog"
)

// An Outcome is how a module's process ended.
type Outcome struct {
	Stdout, Stderr string
	Status         int
	Stopped        error  // why it was ended, if it was
	Discovered     string // the interpreter, if it was discovered
}

// Result reads the JSON that the module printed. If there is none, it is a failure with the output.
func (o Outcome) Result() *value.Dict {
	result, trailing, err := findJSON(o.Stdout)
	if o.Stopped != nil {
		result = o.failure("The module was stopped: " + o.Stopped.Error())
	} else if err != nil {
		result = o.failure("Module result deserialization failed: " + err.Error())
	}
	tidy(result)
	if trailing != "" {
		warnings := append(result.List("warnings").Items(), "Module invocation had junk after the JSON data: "+trailing)
		result.Set("warnings", value.NewList(warnings...))
	}
	AddDiscovered(result, o.Discovered)
	return result
}

func (o Outcome) failure(message string) *value.Dict {
	const kept = 1 << 20
	result := value.NewDict("failed", true, "msg", message, "rc", o.Status,
		"module_stdout", o.Stdout[:min(len(o.Stdout), kept)], "module_stderr", o.Stderr[max(0, len(o.Stderr)-kept):])
	if at := strings.LastIndex(result.Text("module_stderr"), "Traceback (most recent call last)"); at >= 0 {
		result.Set("exception", result.Text("module_stderr")[at:])
	}
	return result
}

// findJSON skips the lines before the first that starts an object.
func findJSON(output string) (result *value.Dict, trailing string, err error) {
	offset := 0
	for line := range strings.Lines(output) {
		if strings.HasPrefix(strings.TrimSpace(line), "{") {
			parsed, rest, err := value.ParseJSONPrefix(strings.TrimSpace(output[offset:]))
			result, _ = parsed.(*value.Dict)
			if err != nil {
				return nil, "", err
			}
			return result, strings.TrimSpace(rest), nil
		}
		offset += len(line)
	}
	return nil, "", errors.New("No start of json char found") //nolint:staticcheck // Ansible's words
}

// tidy makes a result plain, and drops the keys by which a result could steer the controller.
func tidy(result *value.Dict) {
	for _, name := range result.Names() {
		if strings.HasPrefix(name, "_ansible_") || name == "add_host" || name == "add_group" {
			result.Delete(name)
		}
	}
	facts := result.Dict("ansible_facts")
	for _, name := range facts.Names() {
		if strings.HasPrefix(strings.TrimPrefix(name, "ansible_"), "discovered_interpreter_") {
			facts.Delete(name)
		}
	}
	// Since ansible-core 2.19 these are objects that hold an event.
	if event := result.Dict("exception").Dict("event"); event != nil {
		result.Set("exception", event.Get("formatted_traceback"))
	}
	if result.Has("exception") && !result.Is("exception") {
		result.Delete("exception")
	}
	for _, name := range []string{"warnings", "deprecations"} {
		plain := value.NewList()
		items := result.List(name).Items()
		if text := result.Text(name); text != "" {
			items = []value.Value{text}
		}
		for _, item := range items {
			summary, _ := item.(*value.Dict)
			switch event := summary.Dict("event"); {
			case event != nil && name == "warnings":
				item = event.Get("msg")
			case event != nil:
				item = deprecation(summary)
			}
			plain.Append(item)
		}
		result.Delete(name)
		if plain.Len() > 0 {
			result.Set(name, plain)
		}
	}
	if !result.Has("changed") {
		result.Set("changed", false)
	}
	catalog.AddLines(result)
}

// deprecation returns the form that Ansible registers: with a date or a version, and who deprecates.
func deprecation(summary *value.Dict) *value.Dict {
	by := summary.Dict("deprecator")
	plain := value.NewDict("msg", summary.Dict("event").Get("msg"), "collection_name", by.Get("resolved_name"),
		"deprecator", value.NewDict("resolved_name", by.Get("resolved_name"), "type", by.Get("type")))
	if date := summary.Get("date"); date != nil {
		plain.Set("date", date)
	} else {
		plain.Set("version", summary.Get("version"))
	}
	return plain
}
