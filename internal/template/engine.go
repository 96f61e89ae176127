// Package template gives templates Ansible's meaning: native results, lazy variables, omit,
// conditions, and its filters, tests and lookups. Only a *value.Template is ever rendered.
package template

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/charname"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/load/config"
	"fixpoint/internal/template/jinja"
	"fixpoint/internal/template/jinja/syntax"
)

// Options are what a run's templates may know of the world. Any of the functions may be nil.
type Options struct {
	Environ []string
	WorkDir string
	// AllowBrokenConditionals accepts conditions that are empty or do not yield a boolean.
	AllowBrokenConditionals bool
	// Setting returns a setting by its ansible-config name.
	Setting func(name string) (value.Value, bool)
	// Describe returns a setting with its origin, or nil.
	Describe func(name string) *config.Setting
	// ReadFile returns a file's content, decrypted if it is a vault.
	ReadFile func(path string) ([]byte, error)
	// Wrote reports whether the project's own files hold text. Only then may a string that a
	// condition resolves to be evaluated as an expression.
	Wrote      func(text string) bool
	MatchHosts func(pattern string) ([]string, error)
	Warn       func(msg string, pos fault.Pos)
	Deprecated func(msg, version string, pos fault.Pos)
	// NoCommands makes the pipe and lines lookups unknown, by HeldCommand, instead of running them.
	NoCommands bool
	// DryRun keeps the password lookup from writing files.
	DryRun bool
	// WritePassword stands in for WritePrivate, for the files of the password lookup.
	WritePassword func(path, text string, replace bool) error
	Plugins       Plugins
	// Secrets, if set, learns what templates fetch, and what they make of secrets.
	Secrets *secret.Registry
	// FollowsOnlyTexts spares it the search of lists and dicts, whose members keep their spelling.
	FollowsOnlyTexts bool
}

// An Engine holds what a run's templates share. It is safe for concurrent use.
type Engine struct {
	options      Options
	defaults     syntax.Options
	extensions   extensions
	inline       cache[string, parsed]
	files        cache[fileKey, parsed]
	expressions  cache[string, syntax.Expr]
	hashes       sync.Map
	passwordLock sync.Mutex
	unsaved      map[string]storedPassword // by path
	patterns     pyre.Cache
	vaulted      vaulted
}

// New returns an engine for one run.
func New(o Options) *Engine {
	if o.ReadFile == nil {
		o.ReadFile = os.ReadFile
	}
	if o.WritePassword == nil {
		o.WritePassword = WritePrivate
	}
	e := &Engine{options: o, defaults: syntax.Defaults(), unsaved: map[string]storedPassword{}}
	e.defaults.TrimBlocks = true
	e.patterns.Names = charname.Find
	e.extensions = readExtensions(e.setting("DEFAULT_JINJA2_EXTENSIONS", nil))
	e.defaults.Do = e.extensions.do
	e.defaults.LoopControls = e.extensions.loopControls
	return e
}

func (e *Engine) setting(name string, fallback value.Value) value.Value {
	if e.options.Setting != nil {
		if v, ok := e.options.Setting(name); ok && v != nil {
			return v
		}
	}
	return fallback
}

func (r *Renderer) warn(msg string, pos fault.Pos) {
	if show := r.engine.options.Warn; show != nil && !r.site.Silent {
		show(msg, pos)
	}
}

func (r *Renderer) deprecated(msg, version string, pos fault.Pos) {
	if show := r.engine.options.Deprecated; show != nil && !r.site.Silent {
		show(msg, version, pos)
	}
}

func (e *Engine) getenv(name string) (text string, found bool) {
	for _, entry := range e.options.Environ {
		if key, v, _ := strings.Cut(entry, "="); key == name {
			text, found = v, true
		}
	}
	return text, found
}

// A Site is where in the project a task stands.
type Site struct {
	SearchPath  []string // role folders, the task file's folder, the playbook's folder
	BaseDir     string
	Collections []string
	InRole      bool
	Folder      string // what with_first_found searches: files, templates or vars
	// NoCommands, if it is set and says so, does for this site what the option does.
	NoCommands   func() bool
	BeforeEffect func() // if not nil, called before the outside world is read or written
	Silent       bool   // it gives no warnings
	// Memo, if set, is shared by the items of a loop, and Varies reports whether a variable differs among them.
	Memo   *Memo
	Varies func(name string) bool
}

// Bind returns a renderer of templates against vars, for use by one goroutine.
func (e *Engine) Bind(ctx context.Context, vars value.Mapping, site Site) *Renderer {
	both := &struct {
		Renderer
		session
	}{}
	both.session = session{engine: e, site: site, budget: jinja.Budget{Context: ctx}}
	both.Renderer = Renderer{session: &both.session, vars: vars}
	both.root = &both.Renderer
	return both.root
}

// Check reports a syntax error in t.
func (e *Engine) Check(t *value.Template) error {
	if e.extensions.mayMend() {
		return nil
	}
	_, err := e.parseInline(t)
	return err
}

// An UnknownError says that the answer depends on a value.Unknown. Errors hold it as a pointer.
type UnknownError = jinja.UnknownError

// IsUndefined reports whether err comes from an undefined variable or member.
func IsUndefined(err error) bool {
	_, ok := errors.AsType[*jinja.Undefined](err)
	return ok
}

// A cache remembers what parsed well. Only the project's own text is parsed, which bounds it.
type cache[K comparable, V any] struct {
	lock    sync.RWMutex
	entries map[K]V
}

func (c *cache[K, V]) get(key K, parse func() (V, error)) (V, error) {
	c.lock.RLock()
	v, ok := c.entries[key]
	c.lock.RUnlock()
	if ok {
		return v, nil
	}
	v, err := parse()
	if err == nil {
		c.lock.Lock()
		defer c.lock.Unlock()
		if c.entries == nil {
			c.entries = map[K]V{}
		}
		c.entries[key] = v
	}
	return v, err
}
