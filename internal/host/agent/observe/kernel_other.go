//go:build !linux

package observe

import "context"

func (o *Observer) readSettings(context.Context) settings { return settings{} }

func xattrsOf(string) uint32 { return 0 }
