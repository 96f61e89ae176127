//go:build !linux

package system

import (
	"errors"
	"net/netip"
)

// Addresses is for Linux only.
func (s *System) Addresses() ([]Address, error) { return nil, errors.ErrUnsupported }

// RouteTo is for Linux only.
func (s *System) RouteTo(netip.Addr) (Route, bool) { return Route{}, false }

// LocalPrefixes is for Linux only.
func (s *System) LocalPrefixes() []netip.Prefix { return nil }

// Space is for Linux only.
func (s *System) Space(string) (Space, error) { return Space{}, errors.ErrUnsupported }
