//go:build !linux

package view

import (
	"context"
	"errors"

	"fixpoint/internal/core/wire"
)

var errNotLinux = errors.New("a view can be built only on Linux")

// A View cannot exist here.
type View struct{}

// Build refuses.
func Build(wire.View) (*View, error) { return nil, errNotLinux }

// Main refuses.
func Main([]string) error { return errNotLinux }

// Rehearse refuses.
func Rehearse(context.Context, *wire.Request, wire.Handler) *wire.Reply {
	return wire.Failure(errNotLinux)
}

// Enter refuses.
func (*View) Enter(context.Context, *wire.Request) *wire.Reply { return wire.Failure(errNotLinux) }

// Root is empty.
func (*View) Root() string { return "" }

// Init is 0.
func (*View) Init() int { return 0 }

// Written is false.
func (*View) Written(string) bool { return false }

// Close does nothing.
func (*View) Close() {}
