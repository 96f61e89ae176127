package system

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/wholefile"
)

const aptUpdate = "apt-get update"

// AptTool returns a command of apt or dpkg that asks no questions.
func (s *System) AptTool(program string, args ...string) Command {
	command := s.Tool(program, args...)
	// Maintainer scripts need a locale that can write any file name, and root's usual PATH.
	command.Env = []string{
		"DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical", "LC_ALL=C.UTF-8", "LANGUAGE=C",
		"PATH=" + s.Getenv("PATH") + ":/usr/local/sbin:/usr/sbin:/sbin",
	}
	return command
}

// AptUpdate fetches the package lists. That alone does not make a task changed. A source that does
// not answer is a failure, of which apt-get would only warn.
func (s *System) AptUpdate() (Output, error) {
	command := s.AptTool("apt-get", "-o", "APT::Update::Error-Mode=any", "update")
	command.Description = aptUpdate
	command.Incidental = true
	return s.MustEffect(command)
}

// An AptTransaction installs, upgrades or removes packages.
type AptTransaction struct {
	Args     []string // for apt-get; without them, only what is Expected is foreseen
	Instead  []string // if set, the command that does the work when live
	PolicyRC *int     // what policy-rc.d answers meanwhile
	// Expected is what becomes of the packages that were named. A simulation needs it for those
	// whose pending state apt does not know.
	Expected map[string]change.PackageState
	// Simulation is what AskApt has said of Args, if the caller has asked already.
	Simulation *Output
}

// Apt runs a transaction, to its end even if the request is cancelled, and records each package
// that it changed. A simulation asks apt what it would do.
func (s *System) Apt(transaction AptTransaction) (Output, error) {
	before, err := s.Debs()
	if err != nil {
		return Output{}, err
	}
	if s.Simulated() {
		return s.simulateApt(transaction, before)
	}
	if s.Held() {
		_, changes, err := s.foreseeApt(transaction, before)
		if err := cmp.Or(err, s.Admit(changes...)); err != nil {
			return Output{}, err
		}
	}
	if transaction.PolicyRC != nil {
		restore, err := overridePolicy(*transaction.PolicyRC)
		if err != nil {
			return Output{}, err
		}
		defer restore()
	}
	command := s.AptTool("apt-get", append(s.aroundStaleCache(), transaction.Args...)...)
	if transaction.Instead != nil {
		command = s.AptTool(transaction.Instead[0], transaction.Instead[1:]...)
	}
	command.Finish = true
	output, err := must(func(c Command) (Output, error) { return s.run(c, s.options.Output) }, command)
	after, statusErr := s.Debs()
	if statusErr != nil {
		return output, cmp.Or(err, statusErr)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if old, now := before[name], after[name]; old.PackageState != now.PackageState || old.Unfinished != now.Unfinished {
			s.Record(PackageChange(name, old.PackageState, now.PackageState))
		}
	}
	return output, err
}

func (s *System) simulateApt(transaction AptTransaction, before map[string]Deb) (Output, error) {
	if err := s.needRoot("apt-get"); err != nil {
		return Output{}, err
	}
	output, changes, err := s.foreseeApt(transaction, before)
	if err != nil {
		return output, s.UnlessAptUpdates(err)
	}
	if err := s.Admit(changes...); err != nil {
		return output, err
	}
	added := map[string]string{}
	for _, c := range changes {
		s.Record(c)
		if c.Package.Before == (change.PackageState{}) && c.Package.After.Installed() {
			added[c.Name] = c.Package.After.Version
		}
	}
	if !s.CheckMode() && len(added) > 0 {
		s.foreseeContents(added, transaction, output.Stdout)
	}
	return output, nil
}

// AskApt returns what apt-get says it would do with these arguments.
func (s *System) AskApt(args []string) (Output, error) {
	return s.MustQuery(s.AptQuery("apt-get", append([]string{"--simulate"}, args...)...))
}

// foreseeApt returns the changes that a transaction would make.
func (s *System) foreseeApt(transaction AptTransaction, before map[string]Deb) (output Output, changes []change.Change, err error) {
	if transaction.Simulation != nil {
		output = *transaction.Simulation
	} else if transaction.Args != nil {
		output, err = s.AskApt(transaction.Args)
		if err != nil {
			return output, nil, err
		}
	}
	after := map[string]change.PackageState{}
	for name, state := range transaction.Expected {
		if _, pending := s.PendingPackages()[name]; pending || transaction.Args == nil {
			after[name] = state
		}
	}
	for _, step := range AptSteps(output) {
		switch step.Verb {
		case "Inst":
			after[step.Name] = change.PackageState{Version: step.Version}
		case "Remv":
			after[step.Name] = change.PackageState{ConfigOnly: s.hasConfigFiles(step.Name)}
		case "Purg":
			after[step.Name] = change.PackageState{}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name].PackageState != after[name] {
			changes = append(changes, PackageChange(name, before[name].PackageState, after[name]))
		}
	}
	return output, changes, nil
}

// An AptStep is a line of apt-get --simulate, such as: Inst hello [2.9] (2.10 Debian:12/stable, local-deb [amd64]).
type AptStep struct {
	Verb, Name string
	Version    string
	Origins    int // how many places offer that version
}

// AptSteps reads the output of apt-get --simulate. Its other lines give steps with other verbs.
func AptSteps(simulated Output) (steps []AptStep) {
	for line := range strings.Lines(simulated.Stdout) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		_, offer, _ := strings.Cut(line, "(")
		offer, _, _ = strings.Cut(offer, " [")
		version, origins, _ := strings.Cut(offer, " ")
		steps = append(steps, AptStep{Verb: fields[0], Name: fields[1], Version: version, Origins: strings.Count(origins, ", ") + 1})
	}
	return steps
}

// hasConfigFiles reports whether dpkg would remember a package after its removal.
func (s *System) hasConfigFiles(name string) bool {
	return s.Exists("/var/lib/dpkg/info/"+name+".conffiles") || s.Exists("/var/lib/dpkg/info/"+name+".postrm")
}

// overridePolicy decides, until restore is called, whether packages may start their services.
func overridePolicy(code int) (restore func(), err error) {
	const path = "/usr/sbin/policy-rc.d"
	saved := wholefile.Beside(path)
	if err := os.Rename(path, saved); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	restore = func() {
		if os.Rename(saved, path) != nil {
			_ = os.Remove(path)
		}
	}
	if err := cmp.Or(os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexit %d\n", code), 0o755), os.Chmod(path, 0o755)); err != nil {
		restore()
		return nil, err
	}
	return restore, nil
}
