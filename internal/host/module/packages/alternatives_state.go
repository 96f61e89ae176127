package packages

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// A linkGroup is what update-alternatives knows under one name.
type linkGroup struct {
	Link    string                 `json:"link,omitempty"`
	Manual  bool                   `json:"manual,omitempty"`
	Current string                 `json:"current,omitempty"`
	Choices map[string]alternative `json:"choices,omitempty"` // by path
}

type alternative struct {
	Priority    int          `json:"priority"`
	Subcommands []Subcommand `json:"with,omitempty"`
}

// A Subcommand is a link that follows an alternative's main one.
type Subcommand struct {
	Name string `arg:"name,required" doc:"Its name." json:"name"`
	Path string `arg:"path,required,path" doc:"The file." json:"path"`
	Link string `arg:"link,required,path" doc:"The link." json:"link"`
}

// String is the group as a plan shows it.
func (g linkGroup) String() string {
	if len(g.Choices) == 0 {
		return "none"
	}
	var choices []string
	for _, path := range slices.Sorted(maps.Keys(g.Choices)) {
		choice := fmt.Sprint(path, " at ", g.Choices[path].Priority)
		for _, s := range byName(g.Choices[path].Subcommands) {
			choice += fmt.Sprintf(" with %s as %s", s.Path, s.Link)
		}
		choices = append(choices, choice)
	}
	mode := "auto"
	if g.Manual {
		mode = "manual"
	}
	return fmt.Sprintf("%s (%s; %s)", g.Current, mode, strings.Join(choices, ", "))
}

// wholeGroup names the setting in which later tasks of a plan find a group, as JSON.
func wholeGroup(name string) string { return "link group " + name }

func (g linkGroup) asJSON() string {
	text, _ := json.Marshal(g)
	return string(text)
}

// readLinkGroup returns a group as the run will find it. One that is not there has no choices.
func readLinkGroup(c *module.Call, name string) (group linkGroup, err error) {
	output, err := c.Query(c.Tool("update-alternatives", "--query", name))
	if err != nil {
		return group, err
	}
	group.Choices = map[string]alternative{}
	if err := json.Unmarshal([]byte(c.Setting(wholeGroup(name), parseLinkGroup(output.Stdout).asJSON())), &group); err != nil {
		return group, fmt.Errorf("the pending alternatives of %s: %w", name, err)
	}
	return group, nil
}

func parseLinkGroup(query string) linkGroup {
	group := linkGroup{Choices: map[string]alternative{}}
	links, path := map[string]string{}, ""
	for line := range strings.Lines(query) {
		key, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		choice := group.Choices[path]
		switch isFollower := line[0] == ' '; {
		case isFollower && path == "":
			links[key] = text
		case isFollower:
			choice.Subcommands = append(choice.Subcommands, Subcommand{Name: key, Path: text, Link: links[key]})
			group.Choices[path] = choice
		case key == "Link:":
			group.Link = text
		case key == "Status:":
			group.Manual = text == "manual"
		case key == "Value:" && text != "none":
			group.Current = text
		case key == "Alternative:":
			path = text
		case key == "Priority:":
			choice.Priority, _ = strconv.Atoi(text)
			group.Choices[path] = choice
		}
	}
	return group
}

// settle does what update-alternatives does after any change: unless a choice is made, the highest priority wins.
func (g *linkGroup) settle() {
	if _, isThere := g.Choices[g.Current]; !isThere {
		g.Manual, g.Current = false, ""
	}
	for _, path := range slices.Sorted(maps.Keys(g.Choices)) {
		if !g.Manual && (g.Current == "" || g.Choices[path].Priority > g.Choices[g.Current].Priority) {
			g.Current = path
		}
	}
	if len(g.Choices) == 0 {
		g.Link = ""
	}
}

func byName(subcommands []Subcommand) []Subcommand {
	return slices.SortedFunc(slices.Values(subcommands), func(a, b Subcommand) int { return strings.Compare(a.Name, b.Name) })
}

// describe returns one side of a diff.
func (a alternative) describe(path, link string) *value.Dict {
	side := value.NewDict("state", "present", "path", path, "priority", a.Priority, "link", link)
	if len(a.Subcommands) > 0 {
		list := value.NewList()
		for _, s := range a.Subcommands {
			list.Append(value.NewDict("name", s.Name, "path", s.Path, "link", s.Link))
		}
		side.Set("subcommands", list)
	}
	return side
}
