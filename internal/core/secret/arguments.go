package secret

import (
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// HiddenArgument is what Ansible's modules return in place of an argument that they mark no_log.
const HiddenArgument = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// HideArguments takes a module's no_log arguments out of its result. Playbooks read what is left,
// so this does just what Ansible does, and knows no other spellings.
func HideArguments(result *value.Dict, arguments []string) *value.Dict {
	if len(arguments) == 0 {
		return result
	}
	// The longest go first, or a secret inside another would leave the rest of that one readable.
	arguments = slices.SortedFunc(slices.Values(arguments), func(a, b string) int { return len(b) - len(a) })
	hide := func(text string) string {
		if slices.Contains(arguments, text) {
			return HiddenArgument
		}
		for _, argument := range arguments {
			text = strings.ReplaceAll(text, argument, Stars)
		}
		return text
	}
	hideWhole := func(number string) string {
		if hide(number) != number {
			return HiddenArgument
		}
		return number
	}
	keep := func(key string) string { return key }
	return replacer{text: hide, number: hideWhole, key: keep}.value(result).(*value.Dict)
}
