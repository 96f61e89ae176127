package inventory

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/source"
)

func load(t testing.TB, text string) (inv *Inventory, warnings []string) {
	path := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	inv, err := Load(t.Context(), Options{
		Settings: config.Inventory{Sources: []string{path}, Plugins: []string{"yaml", "ini"}}, Loader: &source.Loader{},
		Warn: func(msg string, pos fault.Pos) { warnings = append(warnings, fmt.Sprintf("%d: %s", pos.Line, msg)) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return inv, warnings
}

func TestSavedAnyWay(t *testing.T) {
	const want = `{'all': ['é1', 'w2'], 'ungrouped': [], 'web': ['é1', 'w2']} 'a b'`
	for _, text := range []string{
		"[web]\né1\nw2\n[web:vars]\nk=a b\n",
		"\uFEFF[web]  \r\n\r\n  é1\t\r\nw2 # two\r\n[web:vars]\r\n k = a b \r\n",
		"\uFEFFweb:\r\n  hosts:\r\n    é1:\r\n\r\n    w2:\r\n  vars: {k: a b}",
	} {
		inv, warnings := load(t, text)
		web, _ := inv.Group("web")
		if got := value.Repr(inv.Members()) + " " + value.Repr(web.Vars.Get("k")); got != want || warnings != nil {
			t.Errorf("%q gave %s, %q", text, got, warnings)
		}
	}
}

func TestMistakesAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		"[a]\nh x\n":                       "2: .*expected key=value",
		"[a:varz]\n":                       "1: .*unknown type",
		"h\n[a:vars]\nx=1\n":               "2: .*has no section",
		"[a:children]\nb\n[b:children]\na": "4: .*creates a loop",
		"h[3:01]\nh[01:3]\n":               "2: .*same number of digits",
	} {
		_, warnings := load(t, text)
		line, part, _ := strings.Cut(want, ".*")
		if len(warnings) == 0 || !strings.HasPrefix(warnings[0], line) || !strings.Contains(warnings[0], part) {
			t.Errorf("%q gave %q, want %q", text, warnings, want)
		}
	}
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"h:22": "h 22", "[::1]:22": "::1 22", "fe80::1": "fe80::1 0", "h[1:3]": "h[1:3] 0", "h[1:3]:22": "h[1:3] 22", "a:b": "a:b 0",
	} {
		if name, port := SplitPort(address); fmt.Sprint(name, " ", port) != want {
			t.Errorf("%s gave %s and %d", address, name, port)
		}
	}
}

func TestLiteralsReadBackWhatPythonWrites(t *testing.T) {
	scalar := rapid.OneOf(rapid.Int().AsAny(), rapid.Bool().AsAny(), rapid.String().AsAny(), rapid.Float64Range(-1e20, 1e20).AsAny())
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		v := value.NewDict("k", value.NewList(rapid.SliceOfN(scalar, 0, 4).Draw(t, "items")...))
		if got := literal(value.Repr(v)); !value.Equal(got, v) {
			t.Errorf("%s came back as %s", value.Repr(v), value.Repr(got))
		}
	})
}

func FuzzINI(f *testing.F) {
	f.Add("[a]\nh[1:3]:22 x='[1, {\"k\": (2,)}]'\n[b:children]\na\n[b:vars]\ny=0x1f\n", "b[0:1]:!h2,~h.")
	f.Fuzz(func(t *testing.T, text, pattern string) {
		inv, _ := load(t, text)
		hosts, _ := inv.Match(pattern)
		for _, host := range hosts {
			if inv.Host(host.Name) != host {
				t.Errorf("%q matched a host that the inventory lacks", pattern)
			}
		}
	})
}
