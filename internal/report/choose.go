package report

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
)

// IsForPrograms reports whether a stdout_callback must have standard output to itself.
func IsForPrograms(callback string) bool {
	return builtinCallback(callback) == "json"
}

// builtinCallback returns the short name of a callback of the collections whose callbacks are built
// in. Any other name is returned whole, so another collection's "json" is not taken for ours.
func builtinCallback(name string) string {
	for _, collection := range []string{"ansible.builtin.", "ansible.legacy.", "ansible.posix.", "community.general."} {
		if short, ok := strings.CutPrefix(name, collection); ok {
			return short
		}
	}
	return name
}

// IsNative reports whether a callback is built in, as the one on standard output or as one of the others.
func IsNative(callback string, onStdout bool) bool {
	if onStdout {
		return slices.Contains([]string{"json", "minimal", "oneline", "null", "yaml", "default"}, builtinCallback(callback))
	}
	return slices.Contains([]string{"junit", "profile_tasks", "timer"}, builtinCallback(callback))
}

// Choose returns the reports that the settings ask for: the named one on standard output, and
// those of callbacks_enabled. A callback that is not built in gets a warning.
func Choose(screen *Screen, stdout string, callbacks []string, dryRun bool) event.Sinks {
	cfg := screen.Config
	lacking := func(name, consequence string) {
		screen.Complain(Warn, fmt.Sprintf("[WARNING]: The callback %q is a Python plugin, which is not installed or does not run in this command; %s.", name, consequence))
	}
	sinks := event.Sinks{Notices{Screen: screen, Quiet: IsForPrograms(stdout)}}
	if cfg.Bool("RETRY_FILES_ENABLED") {
		sinks = append(sinks, &RetryFile{Screen: screen})
	}
	switch builtinCallback(stdout) {
	case "json":
		sinks = append(sinks, &JSON{Screen: screen})
	case "minimal", "oneline":
		sinks = append(sinks, Minimal{Screen: screen, OneLine: builtinCallback(stdout) == "oneline"})
	case "null":
	case "yaml":
		cfg.Display.ResultFormat = "yaml"
		fallthrough
	case "default":
		sinks = append(sinks, &Default{Screen: screen, DryRun: dryRun})
	default:
		lacking(stdout, "the default report is shown instead")
		sinks = append(sinks, &Default{Screen: screen, DryRun: dryRun})
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(callbacks))) {
		switch builtinCallback(name) {
		case "junit":
			sinks = append(sinks, &JUnit{Screen: screen})
		case "profile_tasks":
			sinks = append(sinks, &Profile{Screen: screen})
		case "timer":
			sinks = append(sinks, Timer{Screen: screen})
		case builtinCallback(stdout):
		default:
			lacking(name, "the run goes on without it")
		}
	}
	return sinks
}
