package shlex

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	got, err := Split(`a "b \"c\" \$" d\ e '' 'f\'g #h`)
	if want := []string{"a", `b "c" \$`, "d e", "", `f\g`, "#h"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if got, _ := SplitComments("a#b\nc '#'"); !slices.Equal(got, []string{"a", "c", "#"}) {
		t.Errorf("with comments: %q", got)
	}
	for _, text := range []string{`"a`, `a\`} {
		if _, err := Split(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func FuzzJoin(f *testing.F) {
	f.Add("it's", "")
	f.Add("\xff $x", "a=b")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got, err := Split(Join([]string{a, b})); err != nil || !slices.Equal(got, []string{a, b}) {
			t.Errorf("%q and %q came back as %q, %v", a, b, got, err)
		}
	})
}
