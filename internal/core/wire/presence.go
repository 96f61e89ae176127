package wire

import (
	"context"
	"encoding/binary"
	"sync"
	"time"
)

const (
	pingInterval = 250 * time.Millisecond
	// A request that was sent ahead starts only if the controller was there this recently.
	presenceLimit = time.Second
)

// A presence tells whether the controller is still there. While requests wait for their turn, the
// agent pings it in the background, so that on a sound link the answer is always at hand. A pong
// counts from when its ping was sent, since it may have been stuck in the network.
type presence struct {
	sender *sender
	began  time.Time // the times in pings count from here

	mu      sync.Mutex
	waiting int
	timer   *time.Timer
	seen    time.Time
	renewed chan struct{} // closed when seen moves
}

func newPresence(sender *sender) *presence {
	return &presence{sender: sender, began: time.Now(), renewed: make(chan struct{})}
}

// await returns when turn is closed and the controller is known to be there, or ctx has ended.
func (p *presence) await(ctx context.Context, turn <-chan struct{}) {
	arrived := time.Now()
	p.count(1)
	defer p.count(-1)
	<-turn
	since := time.Now().Add(-presenceLimit)
	for arrived.Before(since) {
		p.mu.Lock()
		seen, renewed := p.seen, p.renewed
		p.mu.Unlock()
		if seen.After(since) {
			return
		}
		select {
		case <-renewed:
		case <-ctx.Done():
			return
		}
	}
}

func (p *presence) count(more int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting += more
	if p.timer == nil {
		p.timer = time.AfterFunc(pingInterval, p.ping)
	}
}

func (p *presence) ping() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == 0 {
		p.timer = nil
		return
	}
	p.sender.offer(kindPing, binary.BigEndian.AppendUint64(nil, uint64(time.Since(p.began))))
	p.timer.Reset(pingInterval)
}

func (p *presence) pong(body []byte) error {
	if len(body) != 8 {
		return ErrMalformed
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.seen = p.began.Add(time.Duration(binary.BigEndian.Uint64(body)))
	close(p.renewed)
	p.renewed = make(chan struct{})
	return nil
}
