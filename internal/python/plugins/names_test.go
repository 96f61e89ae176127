package plugins

import (
	"slices"
	"strings"
	"testing"
)

func TestListedNames(t *testing.T) {
	const start = "class FilterModule:\n    def filters(self):\n        "
	for body, want := range map[string]string{
		`return {"a": a, 'b': self.b}`:                                          "a b",
		"'''Doc.'''\r\n        return {\r\n  'a': a,  # 'x': x\r\n  }\r\n":      "a",
		`return {"a": a, **more}`:                                               "?",
		`return {name: f for name, f in all}`:                                   "?",
		`return {"a" + "b": f}`:                                                 "?",
		`return {"a": a} | more`:                                                "?",
		"found = {'a': a}\n        return found":                                "?",
		"return {'a': a}\nclass Other:\n    def filters(self): return listed()": "?",
	} {
		names, evident := listedNames(start+body, "filter")
		if evident == (want == "?") || evident && !slices.Equal(names, strings.Fields(want)) {
			t.Errorf("%s: got %v, %v", body, names, evident)
		}
	}
}
