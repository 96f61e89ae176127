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

//go:embed page.css
var style string

// Style returns the frame's style sheet, for other pages that are to look the same.
func Style() string { return style }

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
func (p Page) Render(body string) ([]byte, error) { return execute("page", body, p) }

// Fragment executes body without the frame.
func Fragment(body string, data any) (template.HTML, error) {
	text, err := execute("body", body, data)
	return template.HTML(text), err //nolint:gosec // html/template has escaped it
}

func execute(name, body string, data any) ([]byte, error) {
	functions := template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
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
	err := whole.ExecuteTemplate(&out, name, data)
	return out.Bytes(), err
}
