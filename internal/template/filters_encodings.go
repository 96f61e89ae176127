package template

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"slices"
	"strings"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
	"fixpoint/internal/load/vault"
	"fixpoint/internal/template/jinja"
)

func defineEncodingFilters(fs jinja.Funcs) {
	fs.Def("to_json", "profile? **", func(c *jinja.Call) value.Value { return toJSON(c, nil, false) })
	fs.Def("to_nice_json", "indent? sort_keys? **", func(c *jinja.Call) value.Value { return toJSON(c, 4, true) })
	fs.Def("from_json", "**", func(c *jinja.Call) value.Value {
		if len(c.Names) > 0 {
			return giveWay(c, FilterPlugin, "from_json", "the option "+c.Names[0])
		}
		return jinja.Must(value.ParseJSON(jinja.AsText(c.In)))
	})
	fs.Def("from_yaml", "", func(c *jinja.Call) value.Value {
		if text, ok := jinja.Text(c.In); ok {
			return jinja.Must(source.ParseYAML(text, ""))
		}
		return c.In
	})
	fs.Def("from_yaml_all", "", func(c *jinja.Call) value.Value {
		if text, ok := jinja.Text(orElse(c.In, "")); ok {
			return value.NewList(jinja.Must(source.ParseAllYAML(text, ""))...)
		}
		return c.In
	})
	fs.Def("b64encode", "encoding? urlsafe?", func(c *jinja.Call) value.Value {
		data, isBytes := c.In.(value.Bytes)
		if !isBytes {
			data = value.Bytes(jinja.Encode(jinja.Str(c.In), c.Text("encoding", "utf-8"), "strict"))
		}
		if c.Is("urlsafe") {
			return base64.URLEncoding.EncodeToString([]byte(data))
		}
		return base64.StdEncoding.EncodeToString([]byte(data))
	})
	fs.Def("b64decode", "encoding? urlsafe?", fromBase64)
	fs.Def("hash", "hashtype?", func(c *jinja.Call) value.Value {
		name := c.Text("hashtype", "sha1")
		if newHash(name) == nil {
			return giveWay(c, FilterPlugin, "hash", "the hash type "+name)
		}
		return digest(name, c.In)
	})
	fs.Def("sha1 checksum", "", func(c *jinja.Call) value.Value { return digest("sha1", c.In) })
	fs.Def("md5", "", func(c *jinja.Call) value.Value { return digest("md5", c.In) })
	fs.Def("to_uuid", "namespace?", toUUID)
	fs.Def("vault", "secret salt? vault_id? wrap_object?", func(c *jinja.Call) value.Value {
		renderer(c).vary()
		if c.Is("wrap_object") {
			jinja.Fail("wrap_object is not supported")
		}
		return string(jinja.Must(vault.Encrypt(textBytes(c.In), jinja.AsText(c.Arg("secret")), c.Text("vault_id", "filter_default"), []byte(jinja.Str(orElse(c.Arg("salt"), ""))))))
	})
	fs.Def("unvault", "secret vault_id?", func(c *jinja.Call) value.Value {
		if !vault.IsVault(textBytes(c.In)) {
			return c.In
		}
		return renderer(c).engine.secret(string(jinja.Must(vault.Decrypt(textBytes(c.In), jinja.AsText(c.Arg("secret"))))))
	})
}

func textBytes(v value.Value) []byte {
	if data, ok := v.(value.Bytes); ok {
		return []byte(data)
	}
	return []byte(jinja.AsText(v))
}

func toJSON(c *jinja.Call, indent value.Value, sorted bool) value.Value {
	if profile := c.Text("profile", "tagless"); profile != "tagless" {
		return giveWay(c, FilterPlugin, c.Name(), "the profile "+profile)
	}
	const known = "indent sort_keys ensure_ascii separators allow_nan check_circular skipkeys preprocess_unsafe vault_to_text profile"
	if name := unknownKeyword(c, known); name != "" {
		return giveWay(c, FilterPlugin, c.Name(), "the unexpected keyword argument "+name)
	}
	checkProfile(c)
	if r, ok := c.In.(jinja.Range); ok {
		c.In = jinja.NewList(jinja.Items(r)...)
	}
	style := jinja.JSONIndent(c.Or("indent", indent))
	style.SortKeys, style.ASCII = jinja.Truth(c.Or("sort_keys", sorted)), jinja.Truth(c.Or("ensure_ascii", true))
	if sorted {
		style.ItemSeparator = ","
	} else if c.Arg("separators") != nil {
		pair := jinja.Items(c.Arg("separators"))
		if len(pair) != 2 {
			jinja.Fail("separators must be a pair")
		}
		style.ItemSeparator, style.KeySeparator = jinja.AsText(pair[0]), jinja.AsText(pair[1])
	}
	data := jinja.AsData(c.In)
	if !jinja.Truth(c.Or("allow_nan", true)) && holdsNaN(data) {
		jinja.Fail("Out of range float values are not JSON compliant")
	}
	return jinja.Must(style.Encode(data))
}

// checkProfile refuses a profile beside the options that it replaces.
func checkProfile(c *jinja.Call) {
	if !c.Is("profile") {
		return
	}
	for _, older := range []string{"vault_to_text", "preprocess_unsafe"} {
		if _, given := c.Lookup(older); given {
			jinja.Fail("Only one of `%s` or `profile` can be specified.", older)
		}
	}
}

// holdsNaN reports whether data holds a number that is not finite.
func holdsNaN(data value.Value) bool {
	switch v := data.(type) {
	case float64:
		return math.IsNaN(v) || math.IsInf(v, 0)
	case value.Tuple:
		return slices.ContainsFunc(v, holdsNaN)
	case *value.List:
		return slices.ContainsFunc(v.Items(), holdsNaN)
	case *value.Dict:
		for key, member := range v.All() {
			if holdsNaN(key) || holdsNaN(member) {
				return true
			}
		}
	}
	return false
}

// fromBase64 passes over characters that are not of the alphabet, as Python does.
func fromBase64(c *jinja.Call) value.Value {
	text := string(bytesOf(c.In))
	if c.Is("urlsafe") {
		text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
	}
	digits := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '/' && r <= '9' || r == '+' {
			return r
		}
		return -1
	}, text)
	data, err := base64.RawStdEncoding.DecodeString(digits)
	if err != nil || strings.Count(text, "=") < (4-len(digits)%4)%4 {
		jinja.Fail("the text is not base64: incorrect length or padding")
	}
	return jinja.Decode(string(data), c.Text("encoding", "utf-8"), "surrogateescape")
}

func bytesOf(v value.Value) []byte {
	if data, ok := v.(value.Bytes); ok {
		return []byte(data)
	}
	return []byte(jinja.Str(v))
}

// newHash returns nil for a hash that it lacks.
func newHash(name string) hash.Hash {
	switch strings.Replace(strings.ReplaceAll(strings.ToLower(name), "-", "_"), "sha_", "sha", 1) {
	case "md5":
		return md5.New()
	case "sha1":
		return sha1.New()
	case "sha224":
		return sha256.New224()
	case "sha256":
		return sha256.New()
	case "sha384":
		return sha512.New384()
	case "sha512":
		return sha512.New()
	case "sha512_224":
		return sha512.New512_224()
	case "sha512_256":
		return sha512.New512_256()
	case "sha3_224":
		return sha3.New224()
	case "sha3_256":
		return sha3.New256()
	case "sha3_384":
		return sha3.New384()
	case "sha3_512":
		return sha3.New512()
	case "blake2b":
		return jinja.Must(blake2b.New512(nil))
	case "blake2s":
		return jinja.Must(blake2s.New256(nil))
	}
	return nil
}

func digest(name string, v value.Value) string {
	h := newHash(name)
	h.Write(bytesOf(v))
	return hex.EncodeToString(h.Sum(nil))
}

// toUUID makes a version 5 UUID.
func toUUID(c *jinja.Call) value.Value {
	given := c.Text("namespace", "361E6D51-FAEC-444A-9079-341386DA8E2E")
	namespace, err := hex.DecodeString(strings.NewReplacer("urn:", "", "uuid:", "", "-", "", "{", "", "}", "").Replace(given))
	if err != nil || len(namespace) != 16 {
		jinja.Fail("Invalid value '%s' for 'namespace'", given)
	}
	id := sha1.Sum(append(namespace, bytesOf(c.In)...))
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}
