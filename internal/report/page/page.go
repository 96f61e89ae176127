// Package page frames a report as one self-contained HTML page, with a search box and filters by host and status.
package page

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"html/template"
)

//go:embed page.html
var frame string

// A Page is the frame's content.
type Page struct {
	Title, Headline string
	Hosts, Statuses []string // the choices of the filters
	Data            any      // for the body
}

// Render executes body, an html/template, inside the frame. The filters hide each section whose
// data-hosts (a JSON list, written with the function json) lacks the chosen host, and each
// element whose data-status is not the chosen one. The search hides each row that lacks its words,
// which may also stand in the data-group around it. The template "diff" shows a diff's lines.
func (p Page) Render(body string) ([]byte, error) {
	functions := template.FuncMap{
		"json": func(v any) (string, error) {
			text, err := json.Marshal(v)
			return string(text), err
		},
		"number": func(index int) int { return index + 1 },
		"side":   func(line string) string { return map[byte]string{'+': "in", '-': "out", '@': "at"}[(line + " ")[0]] },
	}
	whole := template.Must(template.New("page").Funcs(functions).Parse(frame))
	if _, err := whole.New("body").Parse(body); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err := whole.Execute(&out, p)
	return out.Bytes(), err
}
