package transport

import (
	"cmp"
	"context"
	"net"
)

// sshd starts to turn connections away when ten have not yet logged in (MaxStartups).
const loginsAtOnce = 8

// A gate limits the logins to one server that are under way.
type gate chan struct{}

func (g gate) admit(ctx context.Context) (leave func(), err error) {
	select {
	case g <- struct{}{}:
		return func() { <-g }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (d *Dialer) gate(name string) gate {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.gates[name] == nil {
		d.gates[name] = make(gate, loginsAtOnce)
	}
	return d.gates[name]
}

// systemGate is the gate of the first server that the system's ssh logs in to, as far as can be told.
func (d *Dialer) systemGate(target *SSHTarget) gate {
	args, _ := target.args() // if they cannot be read, nothing is started
	settings, err := d.config().Resolve(target.Host, args)
	if err != nil {
		return d.gate(target.Host)
	}
	proxy := cmp.Or(settings.Get("proxycommand"), settings.Get("proxyjump"))
	if proxy == "" || proxy == "none" {
		return d.gate(" " + net.JoinHostPort(settings.HostName(), settings.Port()))
	}
	return d.gate(proxy)
}
