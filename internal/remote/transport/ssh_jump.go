package transport

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"
)

// A jump is the shared connection to a jump host.
type jump struct {
	mu     sync.Mutex
	client *SSHClient
	err    error
	failed time.Time
}

// jumpHost returns the connection to the last of hops. As in ssh, only the configuration file
// carries over to it, and a key from memory, which Ansible would have put in the agent.
func (d *Dialer) jumpHost(ctx context.Context, hops string, behind *login, depth int) (*SSHClient, error) {
	settings := behind.settings
	key := fmt.Sprint(depth, settings.File, " ", hops) // with the depth, a loop cannot wait for itself
	d.mu.Lock()
	if d.jumps[key] == nil {
		d.jumps[key] = &jump{}
	}
	j := d.jumps[key]
	d.mu.Unlock()

	asked := time.Now()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.client != nil && j.client.Alive(ctx) {
		return j.client, nil
	}
	if j.failed.After(asked) {
		return nil, j.err
	}
	chain := strings.Split(hops, ",")
	last, err := url.Parse("ssh://" + strings.TrimPrefix(chain[len(chain)-1], "ssh://"))
	if err != nil {
		return nil, fmt.Errorf("ProxyJump %s: %w", hops, err)
	}
	var args []string
	for flag, argument := range map[string]string{
		"-F": settings.File, "-l": last.User.Username(), "-p": last.Port(), "-J": strings.Join(chain[:len(chain)-1], ","),
		"-o": "ConnectTimeout=" + cmp.Or(settings.Get("connecttimeout"), "10"),
	} {
		if argument != "" {
			args = append(args, flag, argument)
		}
	}
	target := &SSHTarget{Host: last.Hostname(), Retries: 1, PrivateKey: behind.target.PrivateKey, PrivateKeyPassphrase: behind.target.PrivateKeyPassphrase}
	j.client, err = d.dial(ctx, target, args, depth+1)
	if err != nil {
		j.err = fmt.Errorf("jump host %s: %w", last.Hostname(), err)
		j.failed = time.Now()
		return nil, j.err
	}
	return j.client, nil
}
