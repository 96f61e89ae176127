package selector_test

import (
	"strings"
	"testing"

	"fixpoint/internal/deploy/selector"
)

func TestTargets(t *testing.T) {
	labels := map[string]string{"az": "a", "role": "web"}
	for text, want := range map[string]bool{
		"": true, "az=a": true, " az = a , role!=db ": true, "az in (b, a), role notin (db)": true, "canary!=true": true, "canary notin (x)": true,
		"az=a,role=db": false, "az notin (a, b)": false, "canary=true": false, "az in(b)": false,
		"role=~w.*": true, "role!~web|db": false, "az==a": true, "az='a'": true, `az in ("x,y", 'a')`: true, `canary=""`: true,
	} {
		if s, err := selector.ForTargets(text); err != nil || s.Matches(labels) != want {
			t.Errorf("%q: %v, want %v", text, err, want)
		}
	}
	for _, text := range []string{"az", "az=", "az in ()", "az in (a", "az=a b=c", "=a", "az=a,,b=c",
		"az~=a", "az= ~a", "az!=~a", "az>=1", "{az=a", "az=a}", `az="a`, "az=~(", "az=~a)|(b", "az in (a,,b)"} {
		if _, err := selector.ForTargets(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestContradictions(t *testing.T) {
	for text, want := range map[string]string{
		"a=x, b=y": "", "a=x, a=x": "", "a=x, a!=y": "", "a=~x.*, a=~.*y": "", "a=~x|y, a!=x": "", "a!~.+": "", "a=": "",
		"a=~(?i)x, a!=x": "", `a=~"[a-c]{2}", a!~.*[ab].*`: "", `a="x\ny"`: "", `a=~x\b.y`: "",
		"a=x, a=y": "a", "b=1, a=x, a!=x": "a", "a=~x, a=~y": "a", "a=~x.*, a!~.+": "a", "a!~.*": "a", "a=~x|y, a notin (x, y)": "a",
		"a=~x.*, a=~y.*": "a", `a=~\d+, a=~[a-z]+`: "a", "a=~x^y": "a", "a=, a!=": "a", `a=~x\by`: "a",
	} {
		s, err := selector.ForAlerts(text)
		if got := s.Contradiction(); err != nil || got != want {
			t.Errorf("%s: %q, %v", text, got, err)
		}
	}
}

// What some value meets is never called a contradiction.
func FuzzSelector(f *testing.F) {
	f.Add(`{a=~"x\d+|y", a!='y'}`, "x1")
	f.Add("a in (x, y), a!~(?i)X", "y")
	f.Fuzz(func(t *testing.T, text, value string) {
		s, err := selector.ForAlerts(text)
		if err != nil || len(text) > 200 || strings.Contains(value, "\n") {
			return
		}
		if label := s.Contradiction(); label != "" && s.Allows(label, value) {
			t.Errorf("%q meets the conditions on %s", value, label)
		}
	})
}
