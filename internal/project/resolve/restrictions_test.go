package resolve

import "testing"

func TestVersionSpecifiers(t *testing.T) {
	for specifiers, want := range map[string]bool{
		"": true, ">=2.9.10": true, ">= 2.15.0rc1, <2.21": true, "==2.20.*": true, "~=2.16": true, "!=2.20": true, "<=2.20.3": true,
		">=2.9,<2.19": false, ">2.20.3": false, "==2.20": false, "!=2.20.*": false, "~=2.16.1": false, "==2.2.*": false,
	} {
		if meets("2.20.3", specifiers) != want {
			t.Errorf("%q: want %v", specifiers, want)
		}
	}
}
