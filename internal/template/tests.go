package template

import (
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/vault"
	"fixpoint/internal/template/ipaddr"
	"fixpoint/internal/template/jinja"
)

var tests = sync.OnceValue(func() jinja.Funcs {
	ts := maps.Clone(jinja.Tests())
	defineResultTests(ts)
	definePathTests(ts)
	ipaddr.DefineTests(ts)
	ts.Def("match", "pattern? ignorecase? multiline?", func(c *jinja.Call) value.Value { return regexTest(c, "match") })
	ts.Def("search", "pattern? ignorecase? multiline?", func(c *jinja.Call) value.Value { return regexTest(c, "search") })
	ts.Def("regex", "pattern? ignorecase? multiline? match_type?", func(c *jinja.Call) value.Value {
		return regexTest(c, c.Text("match_type", "search"))
	})
	ts.Def("version version_compare", "version operator? strict? version_type?", versionTest)
	ts.Def("truthy", "convert_bool?", func(c *jinja.Call) value.Value { return truthy(c) })
	ts.Def("falsy", "convert_bool?", func(c *jinja.Call) value.Value { return !truthy(c) })
	ts.Def("any", "", func(c *jinja.Call) value.Value { return slices.ContainsFunc(jinja.Members(c.In), jinja.Truth) })
	ts.Def("all", "", func(c *jinja.Call) value.Value { return all(jinja.Members(c.In), jinja.Truth) })
	ts.Def("subset issubset", "b", func(c *jinja.Call) value.Value {
		return jinja.IsSubset(jinja.Items(c.In), jinja.Items(c.Arg("b")))
	})
	ts.Def("superset issuperset", "b", func(c *jinja.Call) value.Value {
		return jinja.IsSubset(jinja.Items(c.Arg("b")), jinja.Items(c.In))
	})
	ts.Def("contains", "value", func(c *jinja.Call) value.Value { return jinja.Contains(c.In, c.Arg("value")) })
	ts.Def("nan isnan", "", func(c *jinja.Call) value.Value { return isA[float64](c.In) && math.IsNaN(jinja.AsFloat(c.In)) })
	ts.Def("uri", "schemes?", hasScheme)
	ts.Def("url", "schemes?", func(c *jinja.Call) value.Value {
		if _, isText := jinja.Text(jinja.Need(c.In)); !isText {
			return false
		}
		parts := splitURL(jinja.AsText(c.In))
		return jinja.Truth(hasScheme(c)) && (parts.Field("netloc") != "" || parts.Field("scheme") == "file")
	})
	ts.Def("urn", "", func(c *jinja.Call) value.Value { return splitURL(jinja.AsText(c.In)).Field("scheme") == "urn" })
	ts.Def("vault_encrypted", "", func(c *jinja.Call) value.Value {
		return renderer(c).engine.vaulted.sealed(c.In) != nil
	})
	ts.Def("vaulted_file", "@", func(c *jinja.Call) value.Value {
		return vault.IsVault(jinja.Must(os.ReadFile(world(c).engine.absolute(jinja.AsText(c.In)))))
	})
	return ts
})

func all(items []value.Value, test func(value.Value) bool) bool {
	return !slices.ContainsFunc(items, func(item value.Value) bool { return !test(item) })
}

func truthy(c *jinja.Call) bool {
	if b, ok := value.Bool(c.In); ok && c.Is("convert_bool") {
		return b
	}
	return jinja.Truth(c.In)
}

func defineResultTests(ts jinja.Funcs) {
	def := func(names string, test func(c *jinja.Call, result *jinja.Dict) bool) {
		ts.Def(names, "", func(c *jinja.Call) value.Value {
			result, ok := c.In.(*jinja.Dict)
			if !ok {
				jinja.Fail("The '%s' test expects a dictionary", strings.Fields(names)[0])
			}
			return test(c, result)
		})
	}
	field := func(names, key string, wanted bool) {
		def(names, func(_ *jinja.Call, result *jinja.Dict) bool { return jinja.Truth(result.Field(key)) == wanted })
	}
	field("failed failure", "failed", true)
	field("succeeded success successful", "failed", false)
	field("unreachable", "unreachable", true)
	field("reachable", "unreachable", false)
	field("skipped skip", "skipped", true)
	def("timedout", func(_ *jinja.Call, result *jinja.Dict) bool {
		details, ok := result.Field("timedout").(*jinja.Dict)
		return ok && jinja.Truth(details.Field("period"))
	})
	def("changed change", func(_ *jinja.Call, result *jinja.Dict) bool {
		if items, ok := result.Field("results").(*jinja.List); ok && !result.Has("changed") {
			return slices.ContainsFunc(jinja.Items(items), func(item value.Value) bool {
				return isA[*jinja.Dict](item) && jinja.Truth(jinja.AsDict(item).Field("changed"))
			})
		}
		return jinja.Truth(result.Field("changed"))
	})
	for _, stage := range []string{"started", "finished"} {
		def(stage, func(c *jinja.Call, result *jinja.Dict) bool {
			if !result.Has(stage) {
				renderer(c).warn("The '"+stage+"' test expects an async task, but a non-async task was tested", c.Run.Pos())
				return true
			}
			return jinja.Truth(result.Field(stage))
		})
	}
}

func definePathTests(ts jinja.Funcs) {
	place := func(c *jinja.Call, v value.Value) string {
		if jinja.AsText(v) == "" {
			return ""
		}
		return world(c).engine.absolute(jinja.AsText(v))
	}
	def := func(names string, stat func(string) (fs.FileInfo, error), test func(path string, info fs.FileInfo) bool) {
		ts.Def(names, "@", func(c *jinja.Call) value.Value {
			path := place(c, c.In)
			info, err := stat(path)
			return err == nil && test(path, info)
		})
	}
	def("exists", os.Stat, func(string, fs.FileInfo) bool { return true })
	def("link_exists", os.Lstat, func(string, fs.FileInfo) bool { return true })
	def("file is_file", os.Stat, func(_ string, info fs.FileInfo) bool { return info.Mode().IsRegular() })
	def("directory is_dir", os.Stat, func(_ string, info fs.FileInfo) bool { return info.IsDir() })
	def("link is_link", os.Lstat, func(_ string, info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 })
	def("mount is_mount", os.Lstat, func(path string, info fs.FileInfo) bool {
		parent, err := os.Lstat(path + "/..")
		return err == nil && info.IsDir() && (os.SameFile(info, parent) || info.Sys().(*syscall.Stat_t).Dev != parent.Sys().(*syscall.Stat_t).Dev)
	})
	ts.Def("abs is_abs", "", func(c *jinja.Call) value.Value { return strings.HasPrefix(jinja.AsText(c.In), "/") })
	ts.Def("same_file is_same_file", "@ f2", func(c *jinja.Call) value.Value {
		return os.SameFile(jinja.Must(os.Stat(place(c, c.In))), jinja.Must(os.Stat(place(c, c.Arg("f2")))))
	})
}
