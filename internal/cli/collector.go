package cli

import (
	"runtime"
	"runtime/debug"

	"fixpoint/internal/load/config"
)

// With more forks than this, a run waits for its hosts and holds all their replies at once, so memory
// is worth more than the time that collecting it sooner takes.
const manyForks = 100

// paceCollector sets how soon garbage is collected, unless the user has. Most runs allocate so little that
// they need no collection at all, so the first is put off until the heap has 16 MB instead of 4.
func paceCollector(cfg *config.Config) {
	if _, chosen := cfg.LookupEnv("GOGC"); chosen {
		return
	}
	if cfg.Forks > manyForks {
		debug.SetGCPercent(50)
		return
	}
	debug.SetGCPercent(400)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, 100)
}
