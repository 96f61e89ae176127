package shtrace

import (
	"errors"
	"strings"
	"testing"
)

// A log is a world with one folder, /there. It notes each command, with a ? unless it is certain.
type log struct{ ran, touched []string }

func (l *log) Run(c Command) Truth {
	line := strings.Join(c.Words, " ")
	if !c.Certain {
		line = "?" + line
	}
	l.ran = append(l.ran, line)
	return Maybe
}

func (*log) Test(_, path string) Truth {
	if path == "/open" {
		return Maybe
	}
	return Is(path == "/there")
}

func (*log) Locate(program string) string { return map[string]string{"tool": "/there"}[program] }

func (l *log) Touch(text string) {
	if strings.HasPrefix(text, "/") {
		l.touched = append(l.touched, text)
	}
}

func follow(script string) (*log, error) {
	var l log
	return &l, Follow(script, []string{"configure", ""}, map[string]string{"ROOT": ""}, &l)
}

func TestFollow(t *testing.T) {
	for _, c := range []struct{ script, ran, touched string }{
		{`case "$1" in abort*) a;; conf*|x) b;; *) c;; esac`, "b", ""},
		{`case $X in a) a;; *) b;; esac; c`, "?a, ?b, c", ""},
		{`if [ -z $2 ] && [ ! -e /gone -a -d /there ]; then a; else b; fi`, "a", ""},
		{`if [ -n "$2" ]; then a; elif [ -e /open ]; then b; else c; fi`, "?b, ?c", ""},
		{`d=/etc; for n in x y; do a $d/$n; done`, "a /etc/x, a /etc/y", ""},
		{`for n in x y; do a $n && break; done; b`, "a x, ?a y, b", ""},
		{`a /etc/*.conf`, "?a /etc/*.conf", ""},
		{`d=/a; a || d=/b; c $d`, "a, ?c /b", "/a"},
		{`a || exit 1; b; c || exit 0; d`, "a, b, c, ?d", ""},
		{`f() { exit $?; }; a || f; b; exit; c`, "a, b", ""},
		{`f() { local d=$1; a || return; b $d; }; d=x; f y; c $d`, "a, ?b y, c x", ""},
		{`(d=y; exit 0); d=x; (d=z); a $d`, "a x", ""},
		{`[ -x "$(command -v tool)" ] && tool ${ROOT:+--root="$ROOT"} x`, "tool x", ""},
		{`a "$(b)" >/log`, "b, ?a $", "/log"},
		{`d=x; . /settings; a $d`, "?a x", ""},
		{`. /library; d=x; tool; a $d; b $d`, "tool, a x, ?b x", ""},
		{`n=0; while a; do [ $n = 1 ] && b; n=1; done`, "?a, ?a, ?b", ""},
		{`d=x; read d; a $d`, "?a $", ""},
		{`shift; [ "$1" = configure ] && a`, "?a", ""},
		{`d=; : ${d:=x}; a $d`, "?a", ""},
	} {
		l, err := follow(c.script)
		ran, touched := strings.Join(l.ran, ", "), strings.Join(l.touched, ", ")
		if err != nil || ran != c.ran || touched != c.touched {
			t.Errorf("%s\nran %q, want %q; touched %q, want %q: %v", c.script, ran, c.ran, touched, c.touched, err)
		}
	}
}

func TestAnEndlessScriptIsGivenUp(t *testing.T) {
	if _, err := follow("f() { f; f; }; f"); !errors.Is(err, ErrTooLong) {
		t.Error(err)
	}
}

func FuzzFollow(f *testing.F) {
	f.Add(`f() { local d=${1%/*}; for n; do [ ! -e "$n" ] || cat <<E; done; }` + "\n$(a)\nE\n" + `case $((1)) in [a-z]) f "$@";; esac`)
	f.Fuzz(func(_ *testing.T, script string) { _, _ = follow(script) })
}
