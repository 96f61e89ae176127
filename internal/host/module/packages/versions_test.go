package packages

import (
	"fmt"
	"testing"
)

func TestRPMVersionsAscend(t *testing.T) {
	versions := []string{"1.0~rc1", "1.0", "1.0^git", "1.0a", "1.0.1", "1.2", "1.010", "2"}
	for i, version := range versions[1:] {
		if compareRPMVersions(versions[i], version) != -1 || compareRPMVersions(version, versions[i]) != 1 {
			t.Errorf("%s should come before %s", versions[i], version)
		}
	}
}

func TestOnlyAnExactVersionIsKeptFromDowngrading(t *testing.T) {
	task := &dnfTask{installed: parseRPMs("lib||2|1|noarch\n")}
	for spec, want := range map[string]bool{
		"lib-1": false, "lib-1-1.noarch": false, "lib-3": true,
		"lib-1*": true, "lib-1-?": true, "lib < 2": true, "lib <= 1": true, "lib = 1": true,
	} {
		if task.needsInstall(spec, nil) != want {
			t.Errorf("%s should give %v", spec, want)
		}
	}
}

func TestAnEpochIsMatchedOnlyWhereOneIsWritten(t *testing.T) {
	installed := parseRPMs("lib|1|3.0|2|noarch\n")[0]
	for spec, want := range map[string]bool{"lib-1*": false, "lib-3*": true, "lib-1:3*": true, "lib-1:3.0-2.noarch": true, "lib-0:3.0": false} {
		if installed.matches(spec) != want {
			t.Errorf("%s should give %v", spec, want)
		}
	}
}

func TestPipRequirements(t *testing.T) {
	for spec, want := range map[string]bool{
		"Demo_Lib[extra]": true, "other": false, "demo-lib==1.4": true, "demo-lib==1.*": true, "demo-lib>1.4rc1,<1.10": true,
		"demo-lib!=1.4.0": false, "demo-lib~=1.2": true, "demo-lib~=1.2.0": false, "demo-lib >= 2": false,
	} {
		if satisfied(spec, map[string]string{"demo-lib": "1.4.0"}) != want {
			t.Errorf("%s should give %v", spec, want)
		}
	}
}

func TestTransactionTable(t *testing.T) {
	const table = `Installing:
 a-package-with-a-very-long-name
           noarch   2:1.0-1   base   6 k
     replacing  old.noarch 1-1
Upgrading:
 app       noarch   2-1       base   6 k
Removing unused dependencies:
 lib       noarch   1-1       @base  0
Skipping packages with conflicts:
 broken    noarch   1-1       base   6 k
`
	got := fmt.Sprint(applyTable(parseRPMs("app||1|1|noarch\nlib||1|1|noarch\n"), table))
	if want := "[a-package-with-a-very-long-name-2:1.0-1.noarch app-2-1.noarch]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
