package syntax

import (
	"errors"
	"strings"
	"testing"
)

func TestErrorsNameTheirLine(t *testing.T) {
	for _, c := range []struct {
		source, msg string
		line        int
	}{
		{"a\n{{ x y }}", "expected token 'end of print statement', got 'y'", 2},
		{"a\r\n\r\n{% if x %}\nb\n", "looking for the following tags: 'elif' or 'else' or 'endif'", 3},
		{"{% for x in y %}\n{% endif %}", "unknown tag 'endif'", 2},
		{"{# a\nb #}{{ 'x\n' ~ (1] }}", "unexpected ']', expected ')'", 3},
		{"\n{# never", "Missing end of comment tag", 2},
		{"{% raw %}\n{{", "Missing end of raw directive", 1},
		{"{{ 'open }}", `unexpected char "'"`, 1},
		{"{{ f(a=1, 2) }}", "invalid syntax for function call", 1},
		{"{% set 1 = 2 %}", "can only assign to a name", 1},
		{"{% block a %}{% endblock %}\n{% block a %}{% endblock %}", "defined twice", 2},
		{"{{ " + strings.Repeat("(", 100_000), "nested more than 200 deep", 1},
		{strings.Repeat("{% if x %}", 1000), "nested more than 200 deep", 1},
		{"{{ " + strings.Repeat("not ", 100_000) + "x }}", "more than 5000 operators", 1},
	} {
		_, err := Parse(c.source, Defaults())
		if mistake, ok := errors.AsType[*Error](err); !ok || mistake.Line != c.line || !strings.Contains(mistake.Msg, c.msg) {
			t.Errorf("%.40q: got %#v, want %q on line %d", c.source, err, c.msg, c.line)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"{%- for a, (b, c) in x | f(1, k=*y) if a is not g 2 recursive -%} {{ loop(b[1:-2].0) }}{% else %}{% break %}{% endfor +%}\n",
		`{% macro m(a, b='\x41\n') %}{{ {'a': [1.5e3, 0x1f]} if a else (1,) }}{% endmacro %}{% call(z) m(**d) %}{% endcall %}`,
		"{% extends 'a' %}{% from 'b' import c as d with context %}{% raw -%} {{ {% endraw %}{#- c -#}\n % set x = 1\n## c",
	} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, source string, extras bool) {
		o := Defaults()
		if extras {
			o.TrimBlocks = true
			o.LstripBlocks = true
			o.Do = true
			o.LoopControls = true
			o.LineStatementPrefix = "%"
			o.LineCommentPrefix = "##"
		}
		lines := 1 + strings.Count(source, "\n") + strings.Count(source, "\r")
		_, templateErr := Parse(source, o)
		_, expressionErr := ParseExpression(source, o)
		for _, err := range []error{templateErr, expressionErr} {
			if mistake, ok := errors.AsType[*Error](err); err != nil && (!ok || mistake.Line < 1 || mistake.Line > lines) {
				t.Errorf("%q: %#v has no line in the text", source, err)
			}
		}
	})
}
