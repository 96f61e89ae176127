package listing

import (
	"github.com/BurntSushi/toml"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/yamlout"
)

// Format writes a listing as JSON, YAML or TOML.
func Format(data *value.Dict, asYAML, asTOML bool) (string, error) {
	switch {
	case asYAML:
		return yamlout.Style{SortKeys: true}.Encode(data)
	case asTOML:
		text, err := toml.Marshal(native(data))
		return string(text), err
	}
	return value.NiceJSON().Encode(data)
}

func native(v value.Value) any {
	switch v := v.(type) {
	case *value.Dict:
		table := map[string]any{}
		for name, item := range v.Named() {
			table[name] = native(item)
		}
		return table
	case *value.List:
		items := make([]any, v.Len())
		for i, item := range v.All() {
			items[i] = native(item)
		}
		return items
	case *value.Encrypted:
		return map[string]any{"__ansible_vault": v.Ciphertext}
	case nil, bool, int, float64:
		return v
	}
	return value.Str(v)
}
