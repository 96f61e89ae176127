package task

import (
	"slices"

	"fixpoint/internal/core/value"
)

func changesInJSON(v value.Value) bool {
	switch v := v.(type) {
	case value.Date, value.DateTime:
		return true
	case *value.List:
		return slices.ContainsFunc(v.Items(), changesInJSON)
	case *value.Dict:
		for key, member := range v.All() {
			if _, isText := value.Text(key); !isText || changesInJSON(member) {
				return true
			}
		}
	}
	return false
}

// throughJSON gives a module its arguments as one of Ansible's gets them: dates, and all keys, are text.
func throughJSON(v value.Value) value.Value {
	switch v := v.(type) {
	case value.Date:
		return v.ISO()
	case value.DateTime:
		return v.ISO("T")
	case *value.List:
		return value.MapMembers(v, throughJSON)
	case *value.Dict:
		members := value.DictWithRoom(v.Len())
		for key, member := range v.All() {
			key = throughJSON(key)
			if _, isText := value.Text(key); !isText {
				key, _ = value.JSONStyle{}.Encode(key) // what JSON lacks comes as text
			}
			members.Set(key, throughJSON(member))
		}
		return members
	}
	return v
}
