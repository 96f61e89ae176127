package template

import (
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
	"fixpoint/internal/template/jinja/syntax"
)

const headerPrefix = "#jinja2:"

// parsed is a template with what its text says about rendering it.
type parsed struct {
	*syntax.Template
	options  syntax.Options
	skipped  int    // lines taken by the header
	newlines int    // at the end of the text
	newline  string // what those are restored as, whatever the header says
}

type fileKey struct {
	text    string
	options syntax.Options
	header  bool
}

func (p parsed) source(pos fault.Pos, isFile bool) jinja.Source {
	if isFile {
		pos.Line = 1 + p.skipped
	}
	return jinja.Source{Template: p.Template, Pos: pos, IsFile: isFile}
}

func trailingNewlines(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }

// restoreNewlines gives a text result as many final newlines as the template has.
func (p parsed) restoreNewlines(result value.Value) value.Value {
	if text, ok := jinja.Text(result); ok && p.newlines > trailingNewlines(text) {
		return text + strings.Repeat(p.newline, p.newlines-trailingNewlines(text))
	}
	return result
}

func parse(text string, o syntax.Options, header bool, pos fault.Pos, isFile bool) (parsed, error) {
	p := parsed{options: o, newline: o.Newline}
	if header && strings.HasPrefix(text, headerPrefix) {
		line, rest, found := strings.Cut(text[len(headerPrefix):], "\n")
		err := applyHeader(&p.options, line)
		if !found {
			err = errors.New("missing newline after it")
		}
		if err != nil {
			return p, fault.At(new(p.source(pos, isFile)).At(1), "invalid %s header: %w", headerPrefix, err)
		}
		text, p.skipped = rest, 1
	}
	p.newlines = trailingNewlines(text)
	var err error
	p.Template, err = syntax.Parse(text, p.options)
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		return p, fault.At(new(p.source(pos, isFile)).At(mistake.Line), "Syntax error in template: %w", err)
	}
	return p, err
}

func (e *Engine) parseInline(t *value.Template) (parsed, error) {
	return e.inline.get(t.Text, func() (parsed, error) {
		o := e.defaults
		o.LiteralBackslashes = true
		return parse(t.Text, o, true, t.Pos, false)
	})
}

func (e *Engine) parseFile(path, text string, o syntax.Options, header bool) (parsed, error) {
	return e.files.get(fileKey{text, o, header}, func() (parsed, error) {
		return parse(text, o, header, fault.Pos{File: path}, true)
	})
}

func (e *Engine) parseExpression(text string, pos fault.Pos) (syntax.Expr, error) {
	return e.expressions.get(text, func() (syntax.Expr, error) {
		expr, err := syntax.ParseExpression(text, e.defaults)
		if err == nil {
			return expr, nil
		}
		if value.HasMarkup(text) {
			return nil, fault.At(pos, "Syntax error in expression. Template delimiters are not supported in expressions: %w", err).
				WithHint("an expression names variables without {{ }}, and joins text with ~")
		}
		return nil, fault.At(pos, "Syntax error in expression: %w", err)
	})
}

// applyHeader reads settings such as "trim_blocks: False, variable_start_string: '[%'".
func applyHeader(o *syntax.Options, line string) error {
	for pair := range strings.SplitSeq(line, ",") {
		key, text, found := strings.Cut(pair, ":")
		expr, _ := syntax.ParseExpression(text, syntax.Defaults())
		var v value.Value
		switch constant := expr.(type) {
		case *syntax.Literal:
			v = constant.Value
		case *syntax.Embedded:
			v = constant.Text
		default:
			found = false
		}
		if word := strings.TrimSpace(text); !found || word == "true" || word == "false" {
			return fmt.Errorf("%q is not a name, a colon and a Python constant such as True", strings.TrimSpace(pair))
		}
		if err := setOption(o, strings.TrimSpace(key), v); err != nil {
			return err
		}
	}
	return checkOptions(o)
}

func setOption(o *syntax.Options, name string, v value.Value) error {
	var ok bool
	switch field := map[string]any{
		"block_start_string": &o.BlockStart, "block_end_string": &o.BlockEnd,
		"variable_start_string": &o.VariableStart, "variable_end_string": &o.VariableEnd,
		"comment_start_string": &o.CommentStart, "comment_end_string": &o.CommentEnd,
		"line_statement_prefix": &o.LineStatementPrefix, "line_comment_prefix": &o.LineCommentPrefix,
		"newline_sequence": &o.Newline, "keep_trailing_newline": &o.KeepTrailingNewline,
		"trim_blocks": &o.TrimBlocks, "lstrip_blocks": &o.LstripBlocks,
	}[name].(type) {
	case *string:
		*field, ok = v.(string)
		ok = ok || v == nil
	case *bool:
		*field, ok = v.(bool)
		if !ok {
			return fmt.Errorf("%s must be True or False, without quotes", name)
		}
	default:
		return fmt.Errorf("there is no setting %q", name)
	}
	if !ok {
		return fmt.Errorf("%s must be a string", name)
	}
	return nil
}

func checkOptions(o *syntax.Options) error {
	switch {
	case o.BlockStart == o.VariableStart || o.BlockStart == o.CommentStart || o.VariableStart == o.CommentStart:
		return errors.New("block, variable and comment start strings must be different")
	case min(o.BlockStart, o.BlockEnd, o.VariableStart, o.VariableEnd, o.CommentStart, o.CommentEnd) == "":
		return errors.New("a delimiter cannot be empty")
	case o.Newline != "\n" && o.Newline != "\r" && o.Newline != "\r\n":
		return errors.New(`newline_sequence must be \n, \r or \r\n`)
	}
	return nil
}
