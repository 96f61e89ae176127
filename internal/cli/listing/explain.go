package listing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/template"
)

// Explain shows the value that a variable has for a host, and each one that it shadows.
func (l Inventory) Explain(ctx context.Context, host, name string) (string, error) {
	scope, err := l.Vars.Scope(l.Vars.Host(host), nil, nil)
	if err != nil {
		return "", err
	}
	// A file beside both the inventory and the playbook counts twice, but is shown once.
	seen := map[fault.Pos]bool{}
	findings := slices.DeleteFunc(scope.Explain(name), func(found vars.Finding) (again bool) {
		again = seen[found.Pos]
		seen[found.Pos] = found.Pos.File != ""
		return again
	})
	if len(findings) == 0 {
		return "", fmt.Errorf("%s has no variable %q outside a play", host, name)
	}
	var out strings.Builder
	for i, found := range findings {
		verb, shown := "wins    ", value.Repr(found.Value)
		if i > 0 {
			verb = "shadows "
		}
		if _, secret := found.Value.(*value.Encrypted); secret {
			shown = "(encrypted)"
		}
		fmt.Fprintf(&out, "%s %s\n         %s\n", verb, shown, strings.TrimSuffix(found.Source+", "+found.Pos.String(), ", "))
	}
	if written, ok := findings[0].Value.(*value.Template); ok {
		site := template.Site{BaseDir: l.Vars.Dir(), SearchPath: []string{l.Vars.Dir()}}
		fmt.Fprintf(&out, "renders  %s\n", value.Repr(l.Templates.Bind(ctx, scope, site).RenderLenient(written)))
	}
	return out.String(), nil
}
