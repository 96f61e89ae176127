package plugins

import (
	"context"

	"fixpoint/internal/core/value"
)

// A Cache keeps facts through a cache plugin.
type Cache struct {
	helper *Helper
	name   string
}

// Cache loads a cache plugin.
func (h *Helper) Cache(name string) (*Cache, error) {
	if err := h.needAnsible("cache", name); err != nil {
		return nil, err
	}
	c := &Cache{helper: h, name: name}
	_, err := c.do("load", "", nil)
	return c, err
}

func (c *Cache) do(operation, host string, facts *value.Dict) (value.Value, error) {
	return c.helper.call(context.Background(), value.NewDict("do", "cache."+operation, "name", c.name, "host", host, "facts", facts))
}

// Read returns a host's facts, or nil if there are none that are fresh.
func (c *Cache) Read(host string) (*value.Dict, error) {
	found, err := c.do("read", host, nil)
	facts, _ := found.(*value.Dict)
	return facts, err
}

// Write replaces a host's facts.
func (c *Cache) Write(host string, facts *value.Dict) error {
	_, err := c.do("write", host, facts)
	return err
}

// Remove deletes a host's facts.
func (c *Cache) Remove(host string) error {
	_, err := c.do("remove", host, nil)
	return err
}
