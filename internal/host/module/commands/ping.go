package commands

import (
	"errors"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// Ping answers with its data.
type Ping struct {
	Data string `arg:"data" default:"pong" doc:"What to answer; crash makes the task fail."`
}

// Run implements module.Module.
func (p Ping) Run(*module.Call) (any, error) {
	if p.Data == "crash" {
		return nil, errors.New("boom")
	}
	return value.NewDict("ping", p.Data), nil
}
