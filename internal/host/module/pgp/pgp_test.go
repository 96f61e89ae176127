package pgp

import (
	"bytes"
	"testing"
)

// The sample Ed25519 key of RFC 9580, appendix A.1.
const sample = begin + `
Comment: with a header

xjMEU/NfCxYJKwYBBAHaRw8BAQdAPwmJlL3ZFu1AUxl5NOSofIBzOhKA1i+AEJku
Q+47JAY=
` + end

func TestFingerprint(t *testing.T) {
	keys, err := Parse([]byte(sample))
	if err != nil || len(keys) != 1 {
		t.Fatal(keys, err)
	}
	for id, want := range map[string]bool{"C959 BDBA FA32 A2F8 9A15 3B67 8CFD E121 9796 5A9A": true, "0x97965a9a": true, "97965A9B": false, "9A": false} {
		if keys[0].Has(NormalID(id)) != want {
			t.Errorf("Has(%s) is not %v for %v", id, want, keys[0].Fingerprints)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("\x99\xff\xff"))
	f.Add([]byte("<html>"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if keys, err := Parse(data); err == nil {
			if again, err := Parse(Armor(Join(keys))); err != nil || !bytes.Equal(Join(again), Join(keys)) {
				t.Errorf("armoring changed the keys: %v", err)
			}
		}
	})
}
