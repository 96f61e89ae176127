// Package pyset gives integers the order that they have in a set of CPython's, which ends up in users' files.
package pyset

import "slices"

// Of returns the members of set(items).
func Of(items []int) []int { return newHashTable(items).members() }

// Operate returns the members of a union, intersect, difference or symmetric_difference.
func Operate(name string, a, b []int) []int {
	return integerOperation(name, newHashTable(a), newHashTable(b)).members()
}

func integerOperation(name string, a, b *hashTable) *hashTable {
	result := newHashTable(nil)
	switch {
	case name == "union":
		result.merge(a)
		result.merge(b)
	case name == "symmetric_difference":
		result.merge(b)
		for _, n := range a.members() {
			if !result.remove(n) {
				result.add(n)
			}
		}
	case name == "difference" && a.used/4 > b.used:
		result.merge(a)
		for _, n := range b.members() {
			result.remove(n)
		}
		if result.filled-result.used > (len(result.slots)-1)/4 {
			result.resize(result.used * 4)
		}
	default:
		if name == "intersect" && b.used <= a.used {
			a, b = b, a
		}
		for _, n := range a.members() {
			if (b.find(n).state == taken) == (name == "intersect") {
				result.add(n)
			}
		}
	}
	return result
}

// A hashTable places integers where CPython's set does.
type hashTable struct {
	slots        []slot
	used, filled int // filled also counts the slots that were freed
}

type slot struct {
	state int
	n     int
}

const (
	empty = iota
	taken
	freed
)

func newHashTable(items []int) *hashTable {
	t := &hashTable{slots: make([]slot, 8)}
	for _, item := range items {
		t.add(item)
	}
	return t
}

func (t *hashTable) members() (members []int) {
	for _, s := range t.slots {
		if s.state == taken {
			members = append(members, s.n)
		}
	}
	return members
}

// find returns the slot that holds n, or else the one where it belongs.
func (t *hashTable) find(n int) *slot {
	const neighbours, shift, modulus = 9, 5, 1<<61 - 1
	hash := n % modulus
	if hash == -1 {
		hash = -2
	}
	var free *slot
	mask, perturb := uint(len(t.slots)-1), uint(hash)
	for i := perturb & mask; ; i = (i*5 + 1 + perturb) & mask {
		last := i
		if i+neighbours <= mask {
			last += neighbours
		}
		for j := i; j <= last; j++ {
			switch s := &t.slots[j]; {
			case s.state == freed:
				free = s
			case s.state == empty && free != nil:
				return free
			case s.state == empty || s.n == n:
				return s
			}
		}
		perturb >>= shift
	}
}

func (t *hashTable) add(n int) {
	s := t.find(n)
	before := s.state
	*s = (slot{taken, n})
	if before != taken {
		t.used++
	}
	if before != empty {
		return
	}
	t.filled++
	switch {
	case t.filled*5 < (len(t.slots)-1)*3:
	case t.used > 50000:
		t.resize(t.used * 2)
	default:
		t.resize(t.used * 4)
	}
}

func (t *hashTable) remove(n int) bool {
	s := t.find(n)
	if s.state != taken {
		return false
	}
	s.state = freed
	t.used--
	return true
}

func (t *hashTable) resize(atLeast int) {
	size, members := 8, t.members()
	for size <= atLeast {
		size *= 2
	}
	t.slots, t.filled = make([]slot, size), t.used
	for _, n := range members {
		*t.find(n) = slot{taken, n}
	}
}

func (t *hashTable) merge(other *hashTable) {
	if other.used > 0 && (t.filled+other.used)*5 >= (len(t.slots)-1)*3 {
		t.resize((t.used + other.used) * 2)
	}
	if t.filled == 0 && len(t.slots) == len(other.slots) {
		*t = hashTable{slices.Clone(other.slots), other.used, other.filled}
		return
	}
	for _, n := range other.members() {
		t.add(n)
	}
}
