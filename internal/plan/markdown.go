package plan

import (
	"fmt"
	"html"
	"strings"

	"fixpoint/internal/report"
)

// GitHub takes 65,536 characters in a comment, and other forges more.
const maxComment = 60_000

// markdown is the summary as a comment on a pull request. Each plan gets an equal share of the room.
func (p *Plan) markdown() []byte {
	const maxPlans = 20
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n\n**%s**\n", p.title(), p.Headline())
	folds := p.Folds()
	shown := folds[:min(len(folds), maxPlans)]
	for _, fold := range shown {
		title := "<code>" + html.EscapeString(oneLine(fold.Title())) + "</code>: " + fold.Totals.words(p.Applied)
		if fold.Empty() {
			fmt.Fprintf(&out, "\n<p>%s</p>\n", title)
			continue
		}
		open := ""
		if len(folds) == 1 || len(fold.Failures)+len(fold.Removals) > 0 {
			open = " open"
		}
		fmt.Fprintf(&out, "\n<details%s><summary>%s</summary>\n\n%s\n</details>\n", open, title, fold.codeBlock(maxComment/len(shown)-1500))
	}
	if more := len(folds) - len(shown); more > 0 {
		fmt.Fprintf(&out, "\n%s not shown. `--report plan.html` has all.\n", count(more, "more plan"))
	}
	return []byte(out.String())
}

// codeBlock returns the fold's lines, with their marks in the first column, where a forge colours them.
func (f *Fold) codeBlock(room int) string {
	var body strings.Builder
	left := 0
	f.each(func(_ report.Color, line string) {
		line = printable(strings.TrimPrefix(line, "  ")) + "\n"
		if left > 0 || body.Len()+len(line) > room {
			left++
		} else {
			body.WriteString(line)
		}
	})
	if left > 0 {
		fmt.Fprintf(&body, "  and %s, which --report plan.html has\n", count(left, "more line"))
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += "`"
	}
	return fence + "diff\n" + body.String() + fence + "\n"
}
