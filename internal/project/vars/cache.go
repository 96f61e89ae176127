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

// A FactCache keeps facts between runs, in the files of Ansible's jsonfile plugin. A nil one
// keeps nothing.
type FactCache struct {
	Dir, Prefix string
	Lifetime    time.Duration // zero is for ever
	ReadOnly    bool
	Warn        func(string)
}

// schemaPrefix versions the file's format, as it does for Ansible.
const schemaPrefix = "s1_"

// OpenCache returns the cache that the settings ask for.
func OpenCache(cfg *config.Config, warn func(string)) (*FactCache, error) {
	switch plugin := strings.TrimPrefix(cfg.FactCache.Plugin, "ansible.builtin."); plugin {
	case "memory":
		return nil, nil
	case "jsonfile":
	default:
		return nil, fmt.Errorf("the fact cache %q is a Python plugin, which cannot run here: set fact_caching to jsonfile or memory", plugin)
	}
	dir := cfg.Text("CACHE_PLUGIN_CONNECTION")
	if dir == "" {
		return nil, errors.New("the jsonfile fact cache needs a folder in fact_caching_connection")
	}
	cache := &FactCache{Dir: cfg.Abs(dir), Lifetime: time.Duration(cfg.FactCache.Timeout) * time.Second, Warn: warn}
	if _, fromEnv := cfg.LookupEnv("ANSIBLE_CACHE_PLUGIN_CONNECTION"); !fromEnv {
		cache.Dir = cfg.AbsFrom(filepath.Dir(cfg.File), dir)
	}
	if cfg.IsSet("CACHE_PLUGIN_PREFIX") {
		cache.Prefix = cfg.Text("CACHE_PLUGIN_PREFIX")
	}
	return cache, nil
}

func (c *FactCache) path(host string) string {
	return filepath.Join(c.Dir, c.Prefix+schemaPrefix+strings.ReplaceAll(host, "/", "%2F"))
}

// Read returns a host's facts, or nil if there are none that are fresh.
func (c *FactCache) Read(host string) *value.Dict {
	info, err := os.Stat(c.path(host))
	if err != nil || c.Lifetime > 0 && time.Since(info.ModTime()) > c.Lifetime {
		return nil
	}
	facts, err := readPayload(c.path(host))
	if err != nil {
		c.Warn(fmt.Sprintf("Ignoring the damaged fact cache %s: %v", c.path(host), err))
	}
	return facts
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
	switch v := v.(type) {
	case *value.List:
		list := value.NewList()
		for _, item := range v.All() {
			list.Append(untag(item))
		}
		return list
	case *value.Dict:
		if v.Has("__ansible_type") && v.Has("value") {
			return untag(v.Get("value"))
		}
		dict := value.NewDict()
		for key, item := range v.All() {
			dict.Set(key, untag(item))
		}
		return dict
	}
	return v
}

// Write replaces a host's file.
func (c *FactCache) Write(host string, facts *value.Dict) error {
	if c == nil || c.ReadOnly {
		return nil
	}
	style := value.JSONStyle{ASCII: true}
	payload, err := style.Encode(facts)
	if err != nil {
		return err
	}
	text, _ := style.Encode(value.NewDict("__payload__", payload)) // a string always encodes
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return err
	}
	return wholefile.Write(c.path(host), []byte(text), 0o644)
}

// Remove deletes a host's file.
func (c *FactCache) Remove(host string) error {
	if c == nil || c.ReadOnly {
		return nil
	}
	if err := os.Remove(c.path(host)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
