package ios

import (
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/resource"
)

func hostname() resource.Model { return oneLine{resource.Compile("hostname <hostname>")} }

// oneLine is the model of a setting at the top level.
type oneLine struct{ line resource.Pattern }

func (m oneLine) Declare(spec *argspec.Spec) {
	config := resource.Option(spec, "config")
	config.Type = argspec.Dict
	config.Nested = &argspec.Spec{}
	m.line.Declare(config.Nested, nil)
}

func (m oneLine) Parse(text string) (value.Value, []string) {
	for _, line := range conftree.Parse(text).Children {
		if data, _ := m.line.Parse(line.Text); data != nil {
			return data, nil
		}
	}
	return value.NewDict(), nil
}

func (m oneLine) Commands(state string, config value.Value, text string) ([]resource.Command, error) {
	wanted, _ := config.(*value.Dict)
	want, given := m.line.Render(wanted, nil)
	facts, _ := m.Parse(text)
	have, present := m.line.Render(facts.(*value.Dict), nil)
	switch unsaid := resource.Unsaid(wanted, "", []resource.Line{want}); {
	case state == resource.Deleted && present:
		return resource.Plain(resource.Negate(have.Text)), nil
	case unsaid != "":
		return nil, resource.UnsaidError("config", unsaid)
	case state != resource.Deleted && given && want.Text != have.Text:
		return resource.Plain(want.Text), nil
	}
	return nil, nil
}

func (m oneLine) Slot(header, line string) string {
	if data, _ := m.line.Parse(line); header != "" || data == nil {
		return ""
	}
	return "only"
}
