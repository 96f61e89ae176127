package python

import (
	"regexp"
	"strings"
	"sync"
)

var importStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:from\s+(\.*)\s*([\w.]*)\s+)?import\b\s*(\((?:#[^\n]*\n|[^)#])*\)|(?:\\\r?\n|[^\n;#])*)`)
})

// scanImports returns the dotted names that code in the package pkg may import. It errs on the side
// of too many: it reads strings and dead branches too, and lists each X of "from P import X" as P.X.
func scanImports(code, pkg string) []string {
	var found []string
	offset := 0
	for line := range strings.Lines(code) {
		rest := code[offset:]
		offset += len(line)
		if !strings.Contains(line, "import") {
			continue
		}
		for statement := range strings.FieldsFuncSeq(line, func(c rune) bool { return c == ';' || c == ':' }) {
			statement = strings.TrimSpace(statement)
			if strings.HasPrefix(statement, "from ") || strings.HasPrefix(statement, "import ") {
				found = append(found, imported(rest[strings.Index(line, statement):], pkg)...)
			}
		}
	}
	return found
}

func imported(statement, pkg string) []string {
	const longest = 8 << 10
	parts := importStatement().FindStringSubmatch(statement[:min(len(statement), longest)])
	if parts == nil {
		return nil
	}
	dots, from := len(parts[1]), parts[2]
	if dots > 0 {
		for range dots - 1 {
			pkg = parentOf(pkg)
		}
		from = strings.Trim(pkg+"."+from, ".")
	}
	var found []string
	if from != "" {
		found = append(found, from)
		from += "."
	}
	for line := range strings.Lines(parts[3]) {
		line, _, _ = strings.Cut(line, "#")
		for item := range strings.SplitSeq(line, ",") {
			if words := strings.Fields(strings.Trim(item, "()\\ \t\r\n")); len(words) > 0 && words[0] != "*" {
				found = append(found, from+words[0])
			}
		}
	}
	return found
}

func parentOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }
