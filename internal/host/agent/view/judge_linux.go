package view

import (
	"io"
	"os"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
)

// sightings are what the witness has seen during one request.
type sightings []string

// watchSightings returns a function that gives those that are new since.
func watchSightings() func() sightings {
	log, err := os.Open(sightingsFile)
	if err != nil { // without a witness, any task may have asked
		return func() sightings { return sightings{readsProcesses} }
	}
	_, _ = log.Seek(0, io.SeekEnd)
	return func() (seen sightings) {
		defer log.Close()
		text, _ := io.ReadAll(log)
		for line := range strings.Lines(string(text)) {
			seen = append(seen, strings.TrimSpace(line))
		}
		slices.Sort(seen)
		return slices.Compact(seen)
	}
}

func hasWitness() bool { return exists(sightingsFile) }

// judge marks a reply whose outcome may be the view's doing, and not the task's.
func (host *survey) judge(request *wire.Request, reply *wire.Reply, seen sightings, triedNetwork bool) {
	declared, _ := catalog.Find(request.Module)
	isProgram := request.Script != nil || declared.Command
	texts := secret.Texts(request.Args)
	named := change.PathsIn(texts...)
	reply.Lacks = slices.DeleteFunc(named, exists)
	if slices.ContainsFunc(reply.Lacks, func(name string) bool { return slices.Contains(host.PIDFiles, inRun(name)) }) {
		reply.Blind = readsProcesses
	}
	seen = slices.DeleteFunc(seen, func(sighting string) bool {
		onlyLooks := sighting == readsProcesses || sighting == readsPorts || sighting == asksSystemd
		// Packages' scripts look about in these ways, and modules ask systemd about the units that they name.
		return onlyLooks && (!isProgram || request.Downloads) || sighting == asksSystemd && namesUnit(texts)
	})
	if triedNetwork && !request.Downloads { // a service that it has started may have tried, too
		seen = append(sightings{needsNetwork}, seen...)
	}
	rc, hasCode := reply.Result.Lookup("rc")
	failed := reply.Result.Is("failed") || hasCode && rc != 0 || reply.Result.Get("status") == -1
	if rc == 127 || rc == 2 && reply.Result.Get("end") == nil { // the shell's status and the kernel's for a missing program
		reply.Problem = wire.Missing
	}
	switch own := ownRefusal(reply.Result); {
	case failed && own != "":
		reply.HeldBack = own
	case len(seen) == 0:
	case failed && (hasWitness() || triedNetwork):
		reply.HeldBack = seen[0]
	case isProgram:
		reply.Blind = seen[0]
	}
	reply.Stunted = reply.Blind == needsNetwork
}

// ownRefusal finds in a failure the words with which the view itself refuses a download or a restart.
func ownRefusal(result *value.Dict) string {
	said := result.Text("msg") + result.Text("stderr") + result.Text("stdout")
	if strings.Contains(said, refusal) {
		return needsNetwork
	}
	if slices.ContainsFunc(endingTargets(), func(target string) bool { return strings.Contains(said, target) }) {
		return restartsHost
	}
	return ""
}

// namesUnit reports whether one of the words is a unit. If it runs on the host, it has been started here.
func namesUnit(texts []string) bool {
	folders := []string{"/etc/systemd/system/", "/run/systemd/system/", "/run/systemd/transient/", "/lib/systemd/system/", "/usr/lib/systemd/system/"}
	for _, word := range words(strings.Join(texts, " ")) {
		if template, _, isInstance := strings.Cut(word, "@"); isInstance {
			word = template + "@"
		}
		for _, folder := range folders {
			if exists(folder+word+".service") || strings.Contains(strings.Trim(word, "."), ".") && exists(folder+word) {
				return true
			}
		}
	}
	return false
}
