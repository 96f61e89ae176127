package configparser

import (
	"errors"
	"fmt"
	"strings"
)

const (
	maxDepth = 10 // Python's
	// A few lines can refer to each other millions of times.
	maxReferences = 10_000
	maxText       = 64 << 20
)

// Interpolate fills in each %(name)s of text from the section's options.
func (s *Section) Interpolate(text string) (string, error) {
	in := &interpolation{section: s}
	if err := in.add(text, 1); err != nil {
		return "", err
	}
	return in.out.String(), nil
}

type interpolation struct {
	section    *Section
	out        strings.Builder
	references int
}

func (in *interpolation) add(text string, depth int) error {
	for {
		plain, rest, found := strings.Cut(text, "%")
		in.out.WriteString(plain)
		if !found {
			return nil
		}
		if depth > maxDepth || in.references > maxReferences || in.out.Len() > maxText {
			return errors.New("options refer to each other too deeply or too often")
		}
		if after, escaped := strings.CutPrefix(rest, "%"); escaped {
			in.out.WriteByte('%')
			text = after
			continue
		}
		name, after, closed := strings.Cut(rest, ")s")
		name, opened := strings.CutPrefix(name, "(")
		if !opened || !closed {
			return errors.New("'%' must be followed by '%', or by (name)s of another option")
		}
		option, ok := in.section.Get(name)
		if !ok {
			return fmt.Errorf("there is no option %q to fill in", name)
		}
		in.references++
		if err := in.add(option.Text, depth+1); err != nil {
			return err
		}
		text = after
	}
}
