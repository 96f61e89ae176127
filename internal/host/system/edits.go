package system

import (
	"context"
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"sync"
)

// Edits keeps requests that edit one file, or one crontab, from undoing each other's work.
//
// Reading takes no lock, so a request that only looks, or that is slow for other reasons, holds
// nobody up. It only notes what it found. Before a request writes, it takes the file's lock and
// compares the file with its note. If another has written meanwhile, the write is refused and the
// agent runs the module again, this time with the lock held from the start. Modules converge, so
// what the first run had already done is not done twice. A request holds one lock at most, so
// there can be no deadlock.
type Edits struct {
	seed maphash.Seed

	mu       sync.Mutex // reads may be concurrent
	fresh    []sighting // under the paths as they were given; most requests never need the real ones
	sighted  map[string]sighting
	lock     *editLock
	conflict bool
	changed  bool
}

// A sighting is what a request found in a file or a crontab.
type sighting struct {
	name   string
	exists bool
	sum    uint64
}

var errConflict = errors.New("another task changed it meanwhile")

type editsKey struct{}

// WithEdits returns the context for the runs of one request. The caller must Close the Edits.
func WithEdits(ctx context.Context) (context.Context, *Edits) {
	edits := &Edits{seed: maphash.MakeSeed(), sighted: map[string]sighting{}}
	return context.WithValue(ctx, editsKey{}, edits), edits
}

// Again reports whether the module must be run again, and if so prepares for that.
func (e *Edits) Again() bool {
	again := e.conflict
	e.conflict = false
	e.fresh = nil
	clear(e.sighted)
	return again
}

// Changed reports whether a run that had to be repeated had changed anything by then.
func (e *Edits) Changed() bool { return e.changed }

// Close releases the lock that is held, if any.
func (e *Edits) Close() {
	if e.lock != nil {
		e.lock.release()
		e.lock = nil
	}
}

// edits returns nil in a simulation, which writes nothing.
func (s *System) edits() *Edits {
	if s.pending != nil {
		return nil
	}
	edits, _ := s.ctx.Value(editsKey{}).(*Edits)
	return edits
}

func (e *Edits) sight(name string, content []byte, exists bool) sighting {
	return sighting{name, exists, maphash.Bytes(e.seed, content)}
}

// noteFile notes the outcome of reading a file.
func (s *System) noteFile(path string, content []byte, err error) {
	e := s.edits()
	failed := err != nil && !errors.Is(err, fs.ErrNotExist)
	if e == nil || failed {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.fresh = append(e.fresh, e.sight(path, content, err == nil))
}

// firstSighting returns what the request first found under a name, and forgets it.
func (s *System) firstSighting(e *Edits, name string) (sighting, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, seen := range e.fresh {
		path := s.RealPath(seen.name)
		if _, known := e.sighted[path]; !known {
			e.sighted[path] = seen
		}
	}
	e.fresh = nil
	seen, ok := e.sighted[name]
	delete(e.sighted, name)
	return seen, ok
}

// lockFile must precede a change to the file at path. derived says that the change follows from
// what the request read there.
func (s *System) lockFile(path string, derived bool) (unlock func(), err error) {
	if s.edits() == nil {
		return func() {}, nil
	}
	name, err := s.resolve(path, false)
	if err != nil {
		return nil, err
	}
	release, err := s.lock(name, func(seen sighting) bool {
		if !derived {
			return true
		}
		if !seen.exists {
			_, err := os.Stat(name)
			return err != nil
		}
		content, err := os.ReadFile(name)
		return s.edits().sight(seen.name, content, err == nil) == seen
	})
	if err != nil {
		return nil, err
	}
	return func() {
		s.firstSighting(s.edits(), name) // forget what the write itself saw, or undoing it would look like a conflict
		release()
	}, nil
}

// lock takes the lock of a name, and asks unchanged whether what was seen there still holds.
func (s *System) lock(name string, unchanged func(seen sighting) bool) (unlock func(), err error) {
	e := s.edits()
	switch {
	case e == nil:
		return func() {}, nil
	case e.conflict:
		return nil, errConflict
	}
	seen, wasSeen := s.firstSighting(e, name)
	if e.lock != nil && e.lock.name == name { // held since before it was read
		return e.Close, nil
	}
	e.Close()
	e.lock, err = s.options.Cache.locks.acquire(s.ctx, name)
	if err != nil {
		return nil, err
	}
	if wasSeen && !unchanged(seen) {
		e.conflict = true
		e.changed = e.changed || s.Changed()
		return nil, errConflict
	}
	return e.Close, nil
}

func crontabName(user string) string { return "crontab of " + user }

func (s *System) noteCrontab(user, table string) {
	e := s.edits()
	if e == nil {
		return
	}
	name := crontabName(user)
	e.mu.Lock()
	defer e.mu.Unlock()
	if _, known := e.sighted[name]; !known {
		e.sighted[name] = e.sight(name, []byte(table), true)
	}
}

// lockCrontab must precede a change to a user's table.
func (s *System) lockCrontab(user string) (unlock func(), err error) {
	return s.lock(crontabName(user), func(seen sighting) bool {
		table, _ := s.readCrontab(user) // the caller reads it again, and reports a failure
		return s.edits().sight(seen.name, []byte(table), true) == seen
	})
}
