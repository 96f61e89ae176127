package change

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// everyKind returns a change of each kind, whose step is there but empty. It is made from the
// fields of Change, so a new kind is tested without being listed.
func everyKind() []Change {
	all := []Change{{Kind: Effect}}
	for field := range reflect.TypeFor[Change]().Fields() {
		if field.Type.Kind() == reflect.Pointer {
			c := Change{Kind: Kind(strings.ToLower(field.Name))}
			reflect.ValueOf(&c).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
			all = append(all, c)
		}
	}
	return all
}

// eachLeaf visits every settable field that holds no others. Empty lists get one member.
func eachLeaf(v reflect.Value, path string, visit func(leaf reflect.Value, path string)) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time](), v.Type() == reflect.TypeFor[[]byte]():
		visit(v, path)
	case v.Kind() == reflect.Pointer:
		if !v.IsNil() {
			eachLeaf(v.Elem(), path, visit)
		}
	case v.Kind() == reflect.Struct:
		for field, member := range v.Fields() {
			eachLeaf(member, path+"."+field.Name, visit)
		}
	case v.Kind() == reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		eachLeaf(v.Index(0), path, visit)
	default:
		visit(v, path)
	}
}

func endsIn(path string, fields ...string) bool {
	return slices.Contains(fields, path[strings.LastIndexByte(path, '.')+1:])
}

func leafText(leaf reflect.Value) string { return fmt.Sprintf("%s", leaf.Interface()) }

// plant writes a text that starts with "canary" into every field that can hold one from a project.
func plant(c *Change) {
	eachLeaf(reflect.ValueOf(c), "", func(leaf reflect.Value, path string) {
		fixedWord := endsIn(path, "Scope", "Bounced")
		digest := endsIn(path, "SHA1", "Password", "Identity")
		switch {
		case fixedWord || digest:
		case leaf.Type() == reflect.TypeFor[string]():
			leaf.SetString("canary" + path)
		case leaf.Type() == reflect.TypeFor[[]byte]():
			leaf.SetBytes([]byte("canary" + path))
		}
	})
}

func hidingAll() Redactor {
	hide := func(string) string { return "hidden" }
	return Redactor{Name: hide, Command: hide, Value: hide, Content: func(string, string) (string, string) { return "old", "new" }}
}

func TestRedactReachesEveryText(t *testing.T) {
	for i, c := range everyKind() {
		plant(&c)
		redacted := c.Redact(hidingAll())
		eachLeaf(reflect.ValueOf(&redacted), string(c.Kind), func(leaf reflect.Value, path string) {
			if strings.Contains(leafText(leaf), "canary") {
				t.Errorf("%s is not redacted", path)
			}
		})
		untouched := everyKind()[i]
		plant(&untouched)
		if !reflect.DeepEqual(c, untouched) {
			t.Errorf("Redact altered the %s change that it was given", c.Kind)
		}
	}
}

func TestRedactKeepsDifferences(t *testing.T) {
	names := func(c Change) (names []string) {
		for _, f := range c.Differences() {
			names = append(names, f.Name)
		}
		return names
	}
	for _, c := range everyKind() {
		plant(&c)
		if got, want := names(c.Redact(hidingAll())), names(c); !slices.Equal(got, want) {
			t.Errorf("%s differs in %v, and once redacted in %v", c.Kind, want, got)
		}
	}
}

func alter(leaf reflect.Value) {
	switch {
	case leaf.Kind() == reflect.String:
		leaf.SetString("other")
	case leaf.Kind() == reflect.Bool:
		leaf.SetBool(true)
	case leaf.CanInt():
		leaf.SetInt(7)
	case leaf.CanUint():
		leaf.SetUint(7)
	}
}

// Each field of a state is part of a facet, unless it is listed here as one that does not count.
func TestEveryFieldHasAFacet(t *testing.T) {
	uncounted := []string{"Device", "Inode", "Links", "Accessed", "Modified", "Changed", "Content", "HasContent", "ContentAt", "Scope", "Bounced"}
	for i, sample := range everyKind() {
		eachLeaf(reflect.ValueOf(&sample), "", func(_ reflect.Value, altered string) {
			isAfter := strings.Contains(altered, ".After") && !strings.Contains(altered, ".Spellings")
			if !isAfter || endsIn(altered, uncounted...) {
				return
			}
			c := everyKind()[i]
			if c.Kind == File {
				c.File.Before.Type, c.File.After.Type = Regular, Regular
			}
			eachLeaf(reflect.ValueOf(&c), "", func(leaf reflect.Value, path string) {
				if path == altered {
					alter(leaf)
				}
			})
			if len(c.Differences()) == 0 {
				t.Errorf("a change of %s alters no facet", altered)
			}
		})
	}
}

func TestAChangeAndItsReverseAreNone(t *testing.T) {
	for _, c := range everyKind() {
		plant(&c)
		reverse := c.Redact(hidingAll()) // a copy with other texts, whose After is then set to c's Before
		for field, step := range reflect.ValueOf(&reverse).Elem().Fields() {
			if step.Kind() == reflect.Pointer && !step.IsNil() {
				original := reflect.ValueOf(c).FieldByIndex(field.Index).Elem()
				step.Elem().FieldByName("After").Set(original.FieldByName("Before"))
			}
		}
		if left := c.Then(reverse).Differences(); len(left) > 0 {
			t.Errorf("%s: %v", c.Kind, left)
		}
	}
}

func TestThenKeepsContentAcrossAChangeOfMode(t *testing.T) {
	file := func(text string, mode uint32) FileState {
		return FileState{Type: Regular, Mode: mode, Size: 3, SHA1: text, Content: []byte(text), HasContent: text != ""}
	}
	step := func(before, after FileState) Change {
		return Change{Kind: File, File: &Step[FileState]{Before: before, After: after}}
	}
	chmod := step(file("", 0o644), file("", 0o600))
	write := step(file("old", 0o600), file("new", 0o600))
	joined := chmod.Then(write).Then(step(file("", 0o600), file("", 0o640)))
	before, after, known := joined.Sides()
	if got := fmt.Sprint(before, " ", after, " ", known, " ", joined.Differences()); got != "old new true [content mode 0644 → 0640]" {
		t.Error(got)
	}
}
