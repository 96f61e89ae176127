package remote

import (
	"slices"
	"sync"
	"time"
)

const (
	// An agent that is asked to exit is waited for this long.
	exitLimit = 5 * time.Second
	// Ansible keeps an unused login open this long (ControlPersist), and playbooks may count on either side of that.
	persistTime = time.Minute
)

// A host gathers the machines that are logins to the same place.
type host struct {
	mu        sync.Mutex
	machines  []*machine
	passwords uint64 // as last reported; see wire.Reply.Passwords
	changes   uint64 // counts the requests that may have changed it
}

type hostKey struct {
	connection, address string
	port                int
	view                *View
}

func (h *host) add(m *machine) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.machines = append(h.machines, m)
}

func (h *host) all() []*machine {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clip(h.machines)
}

func (h *host) noteChange() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.changes++
}

func (h *host) changeCount() uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.changes
}

// notePasswords lets refused passwords be tried again once the play has changed the host's accounts.
func (m *machine) notePasswords(stamp uint64) {
	h := m.host
	h.mu.Lock()
	defer h.mu.Unlock()
	if stamp != 0 && stamp != h.passwords {
		if h.passwords != 0 {
			m.pool.dialer.Passwords.Forget(m.target.Host)
		}
		h.passwords = stamp
	}
}

// otherLogin reports whether m is logged in to an account that is neither root's nor that of worker.
func (m *machine) otherLogin(worker *machine) bool {
	return m.target.User != worker.target.User && m.target.User != "root"
}

// inTheWay lists m's idle agents that hold an account which a task of the session could find in use.
// Under Ansible too, root and the task's own login have processes. The caller holds m.mu.
func (m *machine) inTheWay(worker *Session) []Become {
	var found []Become
	for become, starting := range m.agents {
		own := m == worker.machine && become == worker.become
		if own || !starting.succeeded() || starting.opened.users > 0 {
			continue
		}
		otherUser := become != Become{} && starting.opened.uid != 0
		if otherUser || m.otherLogin(worker.machine) {
			found = append(found, become)
		}
	}
	return found
}

// lingers reports whether m is another account's login that Ansible would have closed by now. The
// caller holds m.mu.
func (m *machine) lingers(worker *Session) bool {
	unused := m.working.Load() == 0 && time.Since(m.used) > persistTime
	return unused && m.link.succeeded() && m.otherLogin(worker.machine)
}

// crowded reports whether vacate has anything to do.
func (s *Session) crowded() bool {
	return slices.ContainsFunc(s.machine.host.all(), func(m *machine) bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return len(m.inTheWay(s)) > 0 || m.lingers(s)
	})
}

// vacate ends the idle agents of other accounts and waits until they have gone, so that a task can
// remove those accounts or unmount their homes.
func (s *Session) vacate() {
	var leaving sync.WaitGroup
	var lingering []*machine
	for _, m := range s.machine.host.all() {
		m.mu.Lock()
		for _, become := range m.inTheWay(s) {
			a := m.agents[become].opened
			a.leaving = true
			delete(m.agents, become)
			s.trace("ending agent %d, so that its account is free", a.id)
			leaving.Go(func() { m.dismiss(a) })
		}
		if m.lingers(s) {
			lingering = append(lingering, m)
		}
		m.mu.Unlock()
	}
	leaving.Wait()
	for _, m := range lingering {
		m.reset()
	}
}

func (m *machine) dismiss(a *agent) {
	select {
	case <-a.client.Quit():
	case <-time.After(exitLimit):
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	a.retire()
}
