package cli

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
)

// An output is standard output. It remembers a write that failed, so that a run is not stopped halfway
// and yet no command succeeds with its answer lost.
type output struct {
	to io.Writer

	mu      sync.Mutex
	failure error
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := o.to.Write(data)
	// A reader that closes its pipe has read all it wanted.
	if o.failure == nil && !errors.Is(err, syscall.EPIPE) {
		o.failure = err
	}
	return n, err
}

// check adds a failed write to the error that a command ended with. A status of the command's own stays.
func (o *output) check(err error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failure == nil {
		return err
	}
	lost := fmt.Errorf("the output could not be written: %w", o.failure)
	if err == nil || errors.Is(err, o.failure) {
		return &exit{statusError, lost}
	}
	if ending, explicit := errors.AsType[*exit](err); explicit {
		return &exit{ending.status, errors.Join(ending.err, lost)}
	}
	return errors.Join(err, lost)
}
