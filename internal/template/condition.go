package template

import (
	"fmt"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// Condition decides a when, an until or an assertion. c must be the project's own text, or a boolean.
func (r *Renderer) Condition(c value.Value, pos fault.Pos) (holds bool, err error) {
	if b, ok := c.(bool); ok {
		return b, nil
	}
	err = r.top(pos, func() { holds = r.decide(c, pos) })
	return holds, err
}

func isAllTemplate(text string) bool {
	return strings.HasPrefix(text, "#jinja2:") ||
		(strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "{%") || strings.HasPrefix(text, "{#")) &&
			(strings.HasSuffix(text, "}}") || strings.HasSuffix(text, "%}") || strings.HasSuffix(text, "#}"))
}

func (r *Renderer) decide(c value.Value, pos fault.Pos) bool {
	text, isText := value.Text(c)
	text = strings.TrimSpace(text)
	var result value.Value
	switch {
	case c == nil || isText && text == "":
		r.broken("Empty conditional expressions are not allowed.", "remove the condition", pos)
		return true
	case !isText:
		r.broken("Conditional expressions must be strings.", `quote the whole condition; YAML reads one with ": " in it as a mapping`, pos)
		return jinja.Truth(r.adopt(c))
	case isAllTemplate(text):
		result = r.indirect(text, pos)
	default:
		result = r.evaluate(text, true, pos)
	}
	if b, ok := result.(bool); ok {
		return b
	}
	truth := jinja.Truth(result)
	r.broken(fmt.Sprintf("Conditional result (%s) was derived from value of type '%s' at '%s'. Conditionals must have a boolean result.",
		value.Str(truth), value.TypeName(result), pos), conditionHint(text, result), pos)
	return truth
}

// indirect renders a condition that is written as a template, and evaluates the result if it is text.
func (r *Renderer) indirect(text string, pos fault.Pos) value.Value {
	result := jinja.Need(r.adopt(&value.Template{Text: text, Pos: pos}))
	expression, isText := jinja.Text(result)
	if !isText {
		r.deprecated("Conditionals should not be surrounded by templating delimiters such as {{ }} or {% %}.", "2.23", pos)
		return result
	}
	if strings.TrimSpace(expression) == "" {
		return r.decide(nil, pos)
	}
	if wrote := r.engine.options.Wrote; wrote == nil || !wrote(expression) {
		jinja.Throw(fault.At(pos, "Encountered untrusted template or expression.").
			WithHint("this template yields text that is not in the project's files, so it is not evaluated; write the condition without {{ }}"))
	}
	return r.evaluate(expression, true, pos)
}

func conditionHint(text string, result value.Value) string {
	if isAllTemplate(text) {
		text = strings.Trim(text, "{} ")
	}
	if strings.ContainsAny(text, " \n") {
		text = "(" + text + ")"
	}
	switch result.(type) {
	case string:
		return fmt.Sprintf(`write "%[1]s | bool" if it holds yes or no, or "%[1]s | length > 0" to test that it is not empty`, text)
	case *jinja.List, *jinja.Dict:
		return fmt.Sprintf(`write "%s | length > 0"`, text)
	}
	return fmt.Sprintf(`write "%s is truthy"`, text)
}

// broken refuses a condition that older versions of Ansible accepted, unless the user allows those.
func (r *Renderer) broken(msg, hint string, pos fault.Pos) {
	if !r.engine.options.AllowBrokenConditionals {
		jinja.Throw(fault.At(pos, "%s", msg).WithHint(hint + "; or set ALLOW_BROKEN_CONDITIONALS to accept it as it is"))
	}
	r.deprecated(msg, "2.23", pos)
}
