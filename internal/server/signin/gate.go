package signin

import (
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"fixpoint/internal/deploy/access"
)

// Requests per second, and how many may come at once. Strangers count by their address.
const (
	callerRate, callerBurst     = 100, 1000
	strangerRate, strangerBurst = 20, 200
	mostCounted                 = 10_000
)

// ErrTooOften means that a caller has passed their rate.
var ErrTooOften = errors.New("too many requests: wait a second")

// A Gate counts the requests of each caller. The zero value is ready once it has a Door.
type Gate struct {
	*Door

	mu       sync.Mutex
	limiters map[string]*rate.Limiter
}

// Admit is Identify within the limits. Its error is ErrTooOften, an ErrAnonymous, or the state being out of reach.
func (g *Gate) Admit(r *http.Request) (access.Identity, error) {
	who, err := g.Identify(r)
	if err != nil && !g.AdmitStranger(r) || err == nil && !g.allow(who.Actor, callerRate, callerBurst) {
		return access.Identity{}, ErrTooOften
	}
	return who, err
}

// AdmitStranger counts a request that needs no identity.
func (g *Gate) AdmitStranger(r *http.Request) bool {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	return g.allow(" "+address, strangerRate, strangerBurst)
}

func (g *Gate) allow(name string, perSecond rate.Limit, burst int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.limiters == nil || len(g.limiters) >= mostCounted {
		g.limiters = map[string]*rate.Limiter{}
	}
	if g.limiters[name] == nil {
		g.limiters[name] = rate.NewLimiter(perSecond, burst)
	}
	return g.limiters[name].AllowN(time.Now(), 1)
}
