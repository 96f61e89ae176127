package transport

import (
	"context"
	"errors"
	"sync"
)

// Passwords sees to it that a wrong password is tried once on a host, since each try counts
// towards locking the account. Until a password has worked, its uses take turns; once it has been
// refused, it is withheld. The zero value is ready.
type Passwords struct {
	mu    sync.Mutex
	hosts map[string]map[Credential]*trial
}

// A Credential is a password, and what it is given to.
type Credential struct {
	Port     int
	Login    string
	Method   string // of becoming another user; empty for the login itself
	Account  string // whose password it is, if not the login's
	Password string
}

type trial struct {
	turn    gate
	worked  bool
	refusal error
}

// A refusedError means that a password was sent and not accepted.
type refusedError struct{ error }

func (e refusedError) Unwrap() error { return e.error }

// A missingError means that a password was asked for, and there was none to send.
type missingError struct{ error }

func (p *Passwords) trial(host string, credential Credential) *trial {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hosts == nil {
		p.hosts = map[string]map[Credential]*trial{}
	}
	if p.hosts[host] == nil {
		p.hosts[host] = map[Credential]*trial{}
	}
	if p.hosts[host][credential] == nil {
		p.hosts[host][credential] = &trial{turn: make(gate, 1)}
	}
	return p.hosts[host][credential]
}

// Forget lets the passwords of a host be tried again, as they may have been set since.
func (p *Passwords) Forget(host string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.hosts, host)
}

// try calls use with the password. If that has been refused, use gets none, since a key or a
// NOPASSWD rule may do without; where it cannot, the refusal is repeated.
func (p *Passwords) try(ctx context.Context, host string, credential Credential, use func(password string) error) error {
	if p == nil || credential.Password == "" {
		return use(credential.Password)
	}
	t := p.trial(host, credential)
	leave, err := t.turn.admit(ctx)
	if err != nil {
		return err
	}
	leave = sync.OnceFunc(leave)
	defer leave()
	p.mu.Lock()
	worked, refusal := t.worked, t.refusal
	p.mu.Unlock()
	if worked || refusal != nil {
		leave()
	}
	if refusal != nil {
		err := use("")
		if _, missing := errors.AsType[missingError](err); missing {
			return refusal
		}
		return err
	}
	err = use(credential.Password)
	p.mu.Lock()
	defer p.mu.Unlock()
	t.worked = err == nil
	if _, refused := errors.AsType[refusedError](err); refused {
		t.refusal = err
	}
	return err
}
