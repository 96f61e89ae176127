package remote

import (
	"context"
	"errors"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// A Keeper is an agent that holds something for the whole run, so it is never restarted. It lasts
// until the pool is closed.
type Keeper struct {
	machine *machine
	agent   *agent
}

// Keeper starts an agent of its own on a machine.
func (p *Pool) Keeper(target Target, become Become) (*Keeper, error) {
	session := p.Session(target, become)
	session.machine.occupy() // for good
	a, err := session.machine.start(become, session.trace)
	if err != nil {
		return nil, err
	}
	return &Keeper{session.machine, a}, nil
}

// Run sends a request and waits for its reply. A failed result is an error.
func (k *Keeper) Run(ctx context.Context, request *wire.Request) (*wire.Reply, error) {
	call, err := k.send(request)
	if err != nil {
		return nil, err
	}
	reply, err := call.Wait(ctx)
	switch {
	case err != nil:
		return nil, err
	case reply.Problem == wire.NeedsRoot:
		return nil, wire.ErrNotRoot
	case reply.Result.Is("failed"):
		return nil, errors.New(reply.Result.Text("msg"))
	}
	return reply, nil
}

func (k *Keeper) send(request *wire.Request) (*wire.Call, error) {
	if request.Args == nil {
		request.Args = value.NewDict()
	}
	call, err := k.agent.client.Send(request, nil)
	if errors.Is(err, wire.ErrNotSent) {
		err = &UnreachableError{Err: errors.New("the connection was lost, and with it what the agent kept for this run")}
	}
	return call, err
}

// Close ends the agent.
func (k *Keeper) Close() {
	k.machine.mu.Lock()
	defer k.machine.mu.Unlock()
	k.agent.retire()
}
