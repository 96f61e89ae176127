package value

import (
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
)

// CheckName refuses a variable's name that a template could not use.
func CheckName(name string) error {
	const digits, letters = "0123456789", "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if name == "" || strings.Contains(digits, name[:1]) || strings.Trim(name, digits+letters) != "" ||
		slices.Contains([]string{"true", "false", "none", "True", "False", "None", "not"}, name) {
		return fault.At(fault.Pos{}, "invalid variable name %q", name).
			WithHint("a name is made of ASCII letters, digits and underscores, and does not start with a digit")
	}
	return nil
}
