package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pyre"
)

// WaitFor waits for a port, a file or a while.
type WaitFor struct {
	Host           string   `arg:"host" default:"127.0.0.1" doc:"The host that has the port."`
	Port           *int     `arg:"port" doc:"The port to wait for."`
	Path           string   `arg:"path,path" doc:"The file to wait for."`
	State          string   `arg:"state" default:"started" choices:"absent,drained,present,started,stopped" doc:"Wait until it is there, or gone, or has no connections."`
	Regex          *string  `arg:"search_regex" doc:"What the file must hold, or the port say."`
	Timeout        int      `arg:"timeout" default:"300" doc:"Seconds to wait at most."`
	Delay          int      `arg:"delay" default:"0" doc:"Seconds to wait before the first look."`
	Sleep          int      `arg:"sleep" default:"1" doc:"The most seconds between looks."`
	ConnectTimeout int      `arg:"connect_timeout" default:"5" doc:"Seconds to wait for each connection."`
	ActiveStates   []string `arg:"active_connection_states" default:"ESTABLISHED,FIN_WAIT1,FIN_WAIT2,SYN_RECV,SYN_SENT,TIME_WAIT" doc:"The TCP states that count as connections."`
	ExcludeHosts   []string `arg:"exclude_hosts" doc:"Hosts whose connections do not count."`
	Message        string   `arg:"msg" doc:"What to say when the time is up."`
}

// A watch is one run of WaitFor.
type watch struct {
	WaitFor
	call     *module.Call
	pattern  *pyre.Regexp
	match    *pyre.Match
	deadline time.Time
}

func (m WaitFor) check() error {
	switch {
	case m.Port != nil && m.Path != "":
		return errors.New("port and path parameter can not both be passed to wait_for")
	case m.Path != "" && m.State == "stopped", m.Port == nil && m.State == "drained":
		return fmt.Errorf("state=%s should only be used for checking a port in the wait_for module", m.State)
	case m.ExcludeHosts != nil && m.State != "drained":
		return errors.New("exclude_hosts should only be with state=drained")
	}
	for _, state := range m.ActiveStates {
		if !slices.Contains(tcpStates(), state) {
			return fmt.Errorf("unknown active_connection_state (%s) defined", state)
		}
	}
	return nil
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// Run implements module.Module.
func (m WaitFor) Run(c *module.Call) (_ any, err error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	began := time.Now()
	w := &watch{WaitFor: m, call: c, deadline: began.Add(seconds(m.Timeout))}
	if m.Regex != nil {
		w.pattern, err = pyre.Compile(*m.Regex, pyre.Multiline|pyre.ASCII)
		if err != nil {
			return nil, module.Failf("Invalid regular expression: %w", err)
		}
	}
	err = w.wait()
	groups := value.NewList()
	named := value.NewDict()
	for i := 1; w.match != nil && i <= w.pattern.Groups(); i++ {
		var group value.Value
		if text, ok := w.match.Group(i); ok {
			group = text
		}
		groups.Append(group)
		if w.pattern.Names()[i] != "" {
			named.Set(w.pattern.Names()[i], group)
		}
	}
	result := struct {
		State   string      `ret:"state"`
		Port    *int        `ret:"port"`
		Regex   *string     `ret:"search_regex"`
		Groups  *value.List `ret:"match_groups"`
		Named   *value.Dict `ret:"match_groupdict"`
		Path    value.Value `ret:"path"`
		Elapsed int         `ret:"elapsed"`
	}{m.State, m.Port, m.Regex, groups, named, nil, int(time.Since(began).Seconds())}
	if m.Path != "" {
		result.Path = m.Path
	}
	return result, err
}

func (w *watch) wait() error {
	c := w.call
	idle := w.Port == nil && w.Path == ""
	switch {
	case c.Simulated() && idle:
		return nil
	case c.Simulated() && w.Port != nil && w.State != "drained" && !c.Harmless: // a connection can act, as a GET can
		if listens, known := w.listens(); known && w.pattern == nil && listens != w.wantsGone() {
			return nil
		}
		return system.ErrUnknown
	case c.Simulated(): // a plan looks once, and does not wait
		w.deadline = time.Now().Add(seconds(w.ConnectTimeout))
		if met, err := w.met(); met || err != nil {
			return err
		}
		return system.ErrUnknown
	case idle:
		return c.Sleep(seconds(w.Delay + w.Timeout))
	}
	// Files cost little to look at, so they are looked at early and often at first.
	for pause, gap := seconds(w.Delay), 50*time.Millisecond; ; gap = min(2*gap, max(seconds(w.Sleep), gap)) {
		if err := c.Sleep(pause); err != nil {
			return err
		}
		if met, err := w.met(); met || err != nil {
			return err
		}
		pause = gap
		if w.Port != nil {
			pause = max(seconds(w.Sleep), 50*time.Millisecond)
		}
		pause = min(pause, time.Until(w.deadline))
		if pause <= 0 {
			return w.timedOut()
		}
	}
}

func (w *watch) timedOut() error {
	what := "file " + w.Path
	if w.Port != nil {
		what = fmt.Sprintf("%s:%d", w.Host, *w.Port)
	}
	switch {
	case w.Message != "":
		return errors.New(w.Message)
	case w.State == "drained":
		what += " to drain"
	case w.wantsGone() && w.Port != nil:
		what += " to stop."
	case w.wantsGone():
		what = w.Path + " to be absent."
	case w.Regex != nil:
		what = "search string " + *w.Regex + " in " + strings.TrimPrefix(what, "file ")
	}
	return module.Failf("Timeout when waiting for %s", what)
}

func (w *watch) wantsGone() bool { return w.State == "absent" || w.State == "stopped" }

func (w *watch) met() (bool, error) {
	if w.State == "drained" {
		return w.drained()
	} else if w.Port != nil {
		return w.portMet()
	}
	state, err := w.call.Stat(w.Path)
	if err != nil || w.wantsGone() || w.pattern == nil || !state.Exists() {
		return state.Exists() != w.wantsGone(), err
	}
	data, _ := w.call.ReadFile(w.Path)
	w.match, err = w.pattern.Search(string(data))
	return w.match != nil, err
}

func (w *watch) portMet() (bool, error) {
	timeout := min(seconds(w.ConnectTimeout), max(time.Until(w.deadline), time.Second))
	conn, err := w.call.Dial(w.call.Context(), "tcp", net.JoinHostPort(w.Host, strconv.Itoa(*w.Port)), timeout)
	if err != nil {
		return w.wantsGone(), w.call.Context().Err()
	}
	defer conn.Close()
	if w.wantsGone() || w.pattern == nil {
		return !w.wantsGone(), nil
	}
	defer context.AfterFunc(w.call.Context(), func() { conn.Close() })()
	_ = conn.SetReadDeadline(w.deadline)
	var heard strings.Builder
	for buffer := make([]byte, 64<<10); heard.Len() < maxSmall; {
		n, readErr := conn.Read(buffer)
		heard.Write(buffer[:n])
		w.match, err = w.pattern.Search(heard.String())
		if w.match != nil || err != nil || readErr != nil {
			break
		}
	}
	return w.match != nil, err
}
