package value

// Merge returns base with over laid on it. Dicts that both have are merged in turn; anything
// else is replaced.
func Merge(base, over *Dict) *Dict {
	merged := base.Copy()
	for key, v := range over.All() {
		old, _ := merged.LookupKey(key)
		if inner, ok := v.(*Dict); ok {
			if oldInner, ok := old.(*Dict); ok {
				v = Merge(oldInner, inner)
			}
		}
		origin := over.Origin(key)
		merged.SetAt(key, v, &origin)
	}
	return merged
}
