package vars

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/wholefile"
	"fixpoint/internal/load/config"
)

// A FactStore is where facts are kept between runs.
type FactStore interface {
	// Read returns nil if a host has no facts that are fresh.
	Read(host string) (*value.Dict, error)
	Write(host string, facts *value.Dict) error
	Remove(host string) error
}

// A FactCache is a store as a run uses it. A nil one keeps nothing.
type FactCache struct {
	Store    FactStore
	ReadOnly bool
	Warn     func(string)
}

// Read returns a host's facts, or nil.
func (c *FactCache) Read(host string) *value.Dict {
	facts, err := c.Store.Read(host)
	if err != nil {
		c.Warn(fmt.Sprintf("Ignoring the damaged fact cache of %s: %v", host, err))
	}
	return facts
}

// Write replaces a host's facts.
func (c *FactCache) Write(host string, facts *value.Dict) error {
	if c == nil || c.ReadOnly {
		return nil
	}
	return c.Store.Write(host, facts)
}

// Remove deletes a host's facts.
func (c *FactCache) Remove(host string) error {
	if c == nil || c.ReadOnly {
		return nil
	}
	return c.Store.Remove(host)
}

// jsonFiles are those of Ansible's jsonfile plugin.
type jsonFiles struct {
	dir, prefix string
	lifetime    time.Duration // zero is for ever
}

// ErrNotNative means that the fact cache is a Python plugin.
var ErrNotNative = errors.New("the fact cache is not native")

// schemaPrefix versions the file's format, as it does for Ansible.
const schemaPrefix = "s1_"

// NativeStore returns the store that the settings ask for, or nil if facts last only for the run.
func NativeStore(cfg *config.Config) (FactStore, error) {
	switch strings.TrimPrefix(cfg.FactCache.Plugin, "ansible.builtin.") {
	case "memory":
		return nil, nil
	case "jsonfile":
	default:
		return nil, ErrNotNative
	}
	dir := cfg.Text("CACHE_PLUGIN_CONNECTION")
	if dir == "" {
		return nil, errors.New("the jsonfile fact cache needs a folder in fact_caching_connection")
	}
	cache := &jsonFiles{dir: cfg.Abs(dir), lifetime: time.Duration(cfg.FactCache.Timeout) * time.Second}
	if _, fromEnv := cfg.LookupEnv("ANSIBLE_CACHE_PLUGIN_CONNECTION"); !fromEnv {
		cache.dir = cfg.AbsFrom(filepath.Dir(cfg.File), dir)
	}
	if cfg.IsSet("CACHE_PLUGIN_PREFIX") {
		cache.prefix = cfg.Text("CACHE_PLUGIN_PREFIX")
	}
	return cache, nil
}

func (c *jsonFiles) path(host string) string {
	return filepath.Join(c.dir, c.prefix+schemaPrefix+strings.ReplaceAll(host, "/", "%2F"))
}

// Read returns a host's facts, or nil if there are none that are fresh.
func (c *jsonFiles) Read(host string) (*value.Dict, error) {
	info, err := os.Stat(c.path(host))
	if err != nil || c.lifetime > 0 && time.Since(info.ModTime()) > c.lifetime {
		return nil, nil
	}
	facts, err := readPayload(c.path(host))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.path(host), err)
	}
	return facts, nil
}

func readPayload(path string) (*value.Dict, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	wrapper, err := value.ParseJSON(string(text))
	if err != nil {
		return nil, err
	}
	outer, _ := wrapper.(*value.Dict)
	payload, err := value.ParseJSON(outer.Text("__payload__"))
	facts, _ := untag(payload).(*value.Dict)
	return facts, err
}

// untag drops the tags that Ansible stores around values, trust among them.
func untag(v value.Value) value.Value {
	if tagged, ok := v.(*value.Dict); ok && tagged.Has("__ansible_type") && tagged.Has("value") {
		return untag(tagged.Get("value"))
	}
	return value.MapMembers(v, untag)
}

// Write replaces a host's file.
func (c *jsonFiles) Write(host string, facts *value.Dict) error {
	style := value.JSONStyle{ASCII: true}
	payload, err := style.Encode(facts)
	if err != nil {
		return err
	}
	text, _ := style.Encode(value.NewDict("__payload__", payload)) // a string always encodes
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return err
	}
	return wholefile.Write(c.path(host), []byte(text), 0o644)
}

// Remove deletes a host's file.
func (c *jsonFiles) Remove(host string) error {
	if err := os.Remove(c.path(host)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
