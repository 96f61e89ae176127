package inventory

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
)

// maxRangeHosts bounds what one name with ranges may expand to.
const maxRangeHosts = 1_000_000

// SplitPort separates "name:port" and "[address]:port". Anything else is all name.
func SplitPort(address string) (name string, port int) {
	i := strings.LastIndexByte(address, ':')
	if i < 0 {
		return address, 0
	}
	port, err := strconv.Atoi(address[i+1:])
	name = address[:i]
	if err != nil || port < 0 {
		return address, 0
	}
	if inner, ok := strings.CutPrefix(name, "["); ok && strings.HasSuffix(inner, "]") {
		inner = inner[:len(inner)-1]
		if isIP(inner) || !strings.ContainsAny(inner, ":[") {
			return inner, port
		}
	}
	if len(splitOutsideBrackets(name, isColon)) != 1 || strings.HasSuffix(name, ":") || strings.HasPrefix(name, ":") {
		return address, 0
	}
	return name, port
}

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

func isColon(r rune) bool { return r == ':' || unicode.IsSpace(r) }

func splitOutsideBrackets(text string, isSeparator func(rune) bool) []string {
	inside := false
	return strings.FieldsFunc(text, func(r rune) bool {
		if r == '[' || r == ']' {
			inside = r == '['
		}
		return !inside && isSeparator(r)
	})
}

// expandRanges turns web[01:03] into its names.
func expandRanges(pattern string) ([]string, error) {
	head, rest, hasRange := strings.Cut(pattern, "[")
	if !hasRange {
		return []string{pattern}, nil
	}
	bounds, tail, closed := strings.Cut(rest, "]")
	if !closed {
		return nil, fmt.Errorf("the range in %q is not closed", pattern)
	}
	middles, err := expandRange(bounds)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", pattern, err)
	}
	tails, err := expandRanges(tail)
	if err != nil {
		return nil, err
	}
	if len(middles)*len(tails) > maxRangeHosts {
		return nil, fmt.Errorf("%q names more than %d hosts", pattern, maxRangeHosts)
	}
	names := make([]string, 0, len(middles)*len(tails))
	for _, middle := range middles {
		for _, tail := range tails {
			names = append(names, head+middle+tail)
		}
	}
	return names, nil
}

func expandRange(bounds string) ([]string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	parts := append(strings.Split(bounds, ":"), "1")
	if len(parts) < 3 || len(parts) > 4 || parts[1] == "" {
		return nil, fmt.Errorf("a host range must be begin:end or begin:end:step")
	}
	step, err := strconv.Atoi(parts[2])
	if err != nil || step < 1 || step > maxRangeHosts {
		return nil, fmt.Errorf("the step of a host range must be a positive number")
	}
	var names []string
	if len(parts[0]) == 1 && len(parts[1]) == 1 && strings.Contains(letters, parts[0]) && strings.Contains(letters, parts[1]) {
		first, last := strings.Index(letters, parts[0]), strings.Index(letters, parts[1])
		if first > last {
			return nil, fmt.Errorf("a host range must not end before it begins")
		}
		for i := first; i <= last; i += step {
			names = append(names, letters[i:i+1])
		}
		return names, nil
	}
	width := 0
	if len(parts[0]) > 1 && parts[0][0] == '0' {
		width = len(parts[0])
		if width != len(parts[1]) {
			return nil, fmt.Errorf("a padded host range must begin and end with the same number of digits")
		}
	}
	first, errFirst := strconv.ParseUint("0"+parts[0], 10, 62)
	last, errLast := strconv.ParseUint(parts[1], 10, 62)
	if errFirst != nil || errLast != nil {
		return nil, fmt.Errorf("a host range runs between two numbers or two letters")
	}
	if (int(last)-int(first))/step > maxRangeHosts {
		return nil, fmt.Errorf("the range names more than %d hosts", maxRangeHosts)
	}
	for n := int(first); n <= int(last); n += step {
		names = append(names, fmt.Sprintf("%0*d", width, n))
	}
	return names, nil
}

// safeName replaces what may not stand in a variable's name with underscores.
func safeName(name string) string {
	safe := []rune(name)
	for i, r := range safe {
		laterDigit := i > 0 && unicode.IsDigit(r)
		if !unicode.IsLetter(r) && r != '_' && !laterDigit {
			safe[i] = '_'
		}
	}
	return string(safe)
}

func (inv *Inventory) groupName(name string) string {
	if _, known := inv.groups[name]; known || safeName(name) == name {
		return name
	}
	switch inv.options.Settings.GroupNames {
	case "always":
		inv.warn("Invalid characters were found in group names and automatically replaced")
		return safeName(name)
	case "silently":
		return safeName(name)
	case "never":
		inv.warn("Invalid characters were found in group names but not replaced")
	}
	return name
}
