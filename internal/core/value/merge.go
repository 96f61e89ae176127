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

// Combine lays over on base, merging dicts or replacing them as hash_behaviour says. It changes
// neither, and may return one of them.
func Combine(base, over *Dict, merges bool) *Dict {
	switch {
	case base.Len() == 0:
		return over
	case over.Len() == 0:
		return base
	case merges:
		return Merge(base, over)
	}
	base = base.Copy()
	base.Update(over)
	return base
}
