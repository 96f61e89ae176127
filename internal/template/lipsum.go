package template

import (
	"math/rand/v2"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

const fillerWords = `lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore et dolore
	magna aliqua enim ad minim veniam quis nostrud exercitation ullamco laboris nisi aliquip ex ea commodo consequat`

// lipsum makes n paragraphs of filler, each of min words or more, and fewer than max.
func lipsum(c *jinja.Call) value.Value {
	renderer(c).vary()
	count, fewest, limit := c.Int("n", 5), c.Int("min", 20), c.Int("max", 100)
	if count > 0 && fewest >= limit {
		jinja.Fail("min must be less than max")
	}
	jinja.CheckItems(max(count, 0))
	var paragraphs []string
	for range count {
		words := max(fewest+rand.N(limit-fewest), 0)
		c.Run.Budget.Spend(words)
		paragraphs = append(paragraphs, fillerParagraph(words))
	}
	if !jinja.Truth(c.Or("html", true)) {
		return strings.Join(paragraphs, "\n\n")
	}
	for i, paragraph := range paragraphs {
		paragraphs[i] = "<p>" + paragraph + "</p>"
	}
	return jinja.Markup(strings.Join(paragraphs, "\n"))
}

func fillerParagraph(length int) string {
	const sentence = 14
	choices, words := strings.Fields(fillerWords), make([]string, length)
	for i := range words {
		words[i] = choices[rand.N(len(choices))]
		if i%sentence == 0 {
			words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
		}
		if i%sentence == sentence-1 && i < length-1 {
			words[i] += "."
		}
	}
	return strings.Join(words, " ") + "."
}
