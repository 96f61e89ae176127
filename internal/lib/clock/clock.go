// Package clock waits in a way that Ctrl-C or a timeout can end.
package clock

import (
	"context"
	"time"
)

// Sleep waits for the duration, or until ctx ends. It returns ctx's error.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}
