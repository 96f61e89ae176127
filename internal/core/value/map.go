package value

// MapMembers returns a new list or dict with what change makes of each item or member, and any
// other value as it is. It goes one level down: to go deeper, change calls it in turn.
func MapMembers(v Value, change func(Value) Value) Value {
	switch v := v.(type) {
	case *List:
		items := make([]Value, v.Len())
		for i, item := range v.All() {
			items[i] = change(item)
		}
		return NewList(items...)
	case *Dict:
		members := DictWithRoom(v.Len())
		for key, member := range v.All() {
			members.Set(key, change(member))
		}
		return members
	}
	return v
}
