package template

import (
	"math"
	"regexp"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

func versionTest(c *jinja.Call) value.Value {
	op, ok := map[string]string{
		"==": "==", "=": "==", "eq": "==", "!=": "!=", "<>": "!=", "ne": "!=",
		"<": "<", "lt": "<", "<=": "<=", "le": "<=", ">": ">", "gt": ">", ">=": ">=", "ge": ">=",
	}[c.Text("operator", "eq")]
	kind := c.Text("version_type", "loose")
	switch {
	case !ok:
		jinja.Fail("Invalid operator type (%s)", c.Text("operator", ""))
	case c.Arg("strict") != nil && c.Arg("version_type") != nil:
		jinja.Fail("Cannot specify both 'strict' and 'version_type'")
	case !jinja.Truth(c.In):
		jinja.Fail("Input version value cannot be empty")
	case !c.Is("version"):
		jinja.Fail("Version parameter to compare against cannot be empty")
	case c.Is("strict"):
		kind = "strict"
	}
	key := map[string]func(string) value.Tuple{
		"loose": looseVersion, "strict": strictVersion, "semver": semanticVersion, "semantic": semanticVersion, "pep440": pythonVersion,
	}[kind]
	if key == nil {
		jinja.Fail("Invalid version type (%s). Must be one of loose, strict, semver, semantic, pep440", kind)
	}
	a, b := key(jinja.Str(c.In)), key(jinja.Str(c.Arg("version")))
	order := 0
	if err := jinja.Catch(func() { order = jinja.Order(a, b) }); err != nil {
		jinja.Fail("Version comparison failed: %w", err)
	}
	return jinja.Compare(op, order, 0)
}

// Each function below turns a version into a tuple that sorts as the version does.

type versionPatterns struct{ loose, strict, semantic, python *regexp.Regexp }

var versions = sync.OnceValue(func() versionPatterns {
	const number, label = `(0|[1-9]\d*)`, `(?:0|[1-9]\d*|\d*[a-zA-Z-][0-9a-zA-Z-]*)`
	return versionPatterns{
		loose:    regexp.MustCompile(`\d+|[a-z]+|[^\da-z.]+`),
		strict:   regexp.MustCompile(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$`),
		semantic: regexp.MustCompile(`^` + number + `\.` + number + `\.` + number + `(?:-(` + label + `(?:\.` + label + `)*))?(?:\+[0-9a-zA-Z-]+(?:\.[0-9a-zA-Z-]+)*)?$`),
		python: regexp.MustCompile(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
			`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?$`),
	}
})

// numberOrText returns digits as a number. No digits at all are zero.
func numberOrText(part string) value.Value {
	if strings.Trim(part, "0123456789") != "" {
		return part
	}
	return jinja.Must(value.ParseInt("0"+part, 10))
}

func versionParts(pattern *regexp.Regexp, text string) []string {
	parts := pattern.FindStringSubmatch(text)
	if parts == nil {
		jinja.Fail("Version comparison failed: invalid version number '%s'", text)
	}
	return parts
}

func looseVersion(text string) (key value.Tuple) {
	for _, part := range versions().loose.FindAllString(text, -1) {
		key = append(key, numberOrText(part))
	}
	return key
}

func strictVersion(text string) value.Tuple {
	p := versionParts(versions().strict, text)
	return value.Tuple{numberOrText(p[1]), numberOrText(p[2]), numberOrText(p[3]), p[4] == "", p[4], numberOrText(p[5])}
}

func labels(text, separators string, numbersFirst bool) (key value.Tuple) {
	for _, part := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		label := numberOrText(part)
		key = append(key, value.Tuple{isA[string](label) == numbersFirst, label})
	}
	return key
}

func semanticVersion(text string) value.Tuple {
	p := versionParts(versions().semantic, text)
	return value.Tuple{numberOrText(p[1]), numberOrText(p[2]), numberOrText(p[3]), p[4] == "", labels(p[4], ".", true)}
}

func pythonVersion(text string) value.Tuple {
	p := versionParts(versions().python, strings.ToLower(strings.TrimSpace(text)))
	release := looseVersion(p[2])
	for len(release) > 0 && release[len(release)-1] == 0 {
		release = release[:len(release)-1]
	}
	stage := "z" // after a, b and rc
	switch {
	case p[3] != "":
		stage = strings.NewReplacer("p", "r", "c", "r").Replace(p[3][:1])
	case p[5] == "" && p[6] != "":
		stage = ""
	}
	count := func(part string, absent value.Value) value.Value {
		if part == "" {
			return absent
		}
		return numberOrText(strings.TrimLeft(part, "-_.postrevd"))
	}
	return value.Tuple{numberOrText(p[1]), release, stage, numberOrText(p[4]), count(p[5], -1), count(p[6], math.Inf(1)), labels(p[7], "-_.", false)}
}
