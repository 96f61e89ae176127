package system

import (
	"context"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/core/change"
)

// A file changed this recently may change again without its times showing it.
const settleTime = 50 * time.Millisecond

// A Cache keeps parsed files between requests, and checks on every use that they are unchanged.
// The zero value is ready, and safe for concurrent use.
type Cache struct {
	files, versions, swept sync.Map
	locks                  editLocks
}

type cachedFile struct {
	id      change.FileID
	size    int64
	changed time.Time
	parsed  any
}

// parsed returns what parse makes of a file, which the caller must not change. A path is always
// parsed the same way.
func parsed[T any](s *System, path string, parse func(text string) T) (T, error) {
	state, err := s.Stat(path)
	if entry, ok := s.options.Cache.files.Load(path); ok && err == nil {
		if kept := entry.(cachedFile); kept.id == state.ID && kept.size == state.Size && kept.changed.Equal(state.Changed) {
			return kept.parsed.(T), nil
		}
	}
	settled := err == nil && time.Since(state.Changed) > settleTime
	data, err := s.ReadFile(path)
	result := parse(string(data))
	if err == nil && settled {
		s.options.Cache.files.Store(path, cachedFile{state.ID, state.Size, state.Changed, result})
	}
	return result, err
}

// Version returns what a program prints when given a flag that asks for its version, or "". It is
// asked once for as long as its file stays the same.
func (s *System) Version(program, flag string) string {
	type key struct {
		id      change.FileID
		changed int64
		flag    string
	}
	command := s.Tool(program, flag)
	state, _ := realStat(command.Args[0], true)
	answer, _ := s.options.Cache.versions.LoadOrStore(key{state.ID, state.Changed.UnixNano(), flag}, sync.OnceValue(func() string {
		command.Timeout = 10 * time.Second
		// The answer is kept, so it must not be cut short with the request that asked.
		output, _ := New(context.Background(), s.options).Query(command)
		return output.Stdout + output.Stderr
	}))
	return answer.(func() string)()
}

// processUmask is read from /proc because the system call can only tell it by changing it.
var processUmask = sync.OnceValue(func() uint32 {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nUmask:")
	line, _, _ := strings.Cut(rest, "\n")
	mask, err := strconv.ParseUint(strings.TrimSpace(line), 8, 32)
	if err != nil {
		return 0o022
	}
	return uint32(mask)
})
