package linediff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pmezard/go-difflib/difflib"
)

// The reference is a port of difflib that searches every region whole.
func TestDiffsAreThoseOfDifflib(t *testing.T) {
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		kinds := []int{3, 20, 500}[random.IntN(3)]
		line := func() string { return fmt.Sprintln(random.IntN(kinds) * random.IntN(2)) }
		a := make([]string, random.IntN([]int{6, 40, 300}[random.IntN(3)]))
		for i := range a {
			a[i] = line()
		}
		b := slices.Clone(a)
		for range random.IntN(1 + len(a)/2) {
			at := random.IntN(len(b) + 1)
			b = slices.Replace(b, at, min(at+random.IntN(3), len(b)), []string{line(), line()}[:random.IntN(3)]...)
		}
		context := random.IntN(4)
		want, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: a, B: b, Context: context})
		if got := Unified(a, b, context); got != want || err != nil {
			t.Fatalf("seed %d: got\n%swant\n%s%v", seed, got, want, err)
		}
	}
}
