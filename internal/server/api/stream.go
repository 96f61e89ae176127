package api

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/server/desk"
	"fixpoint/internal/server/signin"
)

const (
	maxStreams   = 2000
	linesAtOnce  = 250
	pollInterval = 250 * time.Millisecond
	// A stream says something at least this often, so that proxies keep it, and is then checked for its caller's right to it.
	heartbeat = 15 * time.Second
	writeTime = time.Minute
)

// A stream sends one deployment's events. Their ids are the numbers of its log's lines.
type stream struct {
	call
	out      *bufio.Writer
	after    int
	lastSaid string
}

func (a *API) stream(c call) (reply, error) {
	d, err := c.desk.Get(c.Context(), c.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	after, err := strconv.Atoi(cmp.Or(c.Header.Get("Last-Event-ID"), c.URL.Query().Get("offset"), "0"))
	if err != nil {
		return reply{}, desk.Malformed("Last-Event-ID and offset are numbers")
	}
	defer a.streams.Add(-1)
	if a.streams.Add(1) > maxStreams {
		return reply{}, signin.ErrTooOften
	}
	c.writer.Header().Set("Content-Type", "text/event-stream")
	c.writer.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the events back
	s := &stream{call: c, out: bufio.NewWriterSize(c.writer, 16<<10), after: after}
	fmt.Fprint(s.out, "retry: 1000\n\n")
	// After any error the caller connects again, and is told then what is wrong.
	for checked := time.Now(); ; {
		more, err := s.send(d)
		if time.Since(checked) > heartbeat {
			_, unknown := a.Gate.Identify(c.Request)
			err, checked = cmp.Or(err, unknown), time.Now()
			fmt.Fprint(s.out, ":\n\n")
		}
		if !more || err != nil {
			return reply{}, nil //nolint:nilerr // see above
		}
	}
}

// send passes on what is new, and waits a moment if that is all.
func (s *stream) send(of *store.Deployment) (more bool, err error) {
	d, progress, lines, err := s.desk.Poll(s.Context(), of, s.after, linesAtOnce)
	if err != nil {
		return false, err
	}
	control := http.NewResponseController(s.writer)
	_ = control.SetWriteDeadline(time.Now().Add(writeTime)) // without it, a stuck reader only keeps its place
	status, _ := json.Marshal(Deployment{d, desk.StateOf(d)})
	if said := fmt.Sprint(progress, string(status)); said != s.lastSaid {
		s.lastSaid = said
		fmt.Fprintf(s.out, "event: status\ndata: %s\n\n", status)
	}
	for _, line := range lines {
		number, _, _ := strings.Cut(strings.TrimPrefix(line, `{"seq":`), ",")
		s.after, _ = strconv.Atoi(number)
		for _, part := range [...]string{"event: log\nid: ", number, "\ndata: ", line, "\n\n"} {
			_, _ = s.out.WriteString(part) // Flush reports it
		}
	}
	caughtUp := len(lines) < linesAtOnce
	if caughtUp && d.Ended() {
		fmt.Fprintf(s.out, "event: end\ndata: %s\n\n", status)
	}
	if err := cmp.Or(s.out.Flush(), control.Flush()); err != nil || !caughtUp {
		return true, err
	}
	return !d.Ended() && clock.Sleep(s.Context(), pollInterval) == nil, nil
}
