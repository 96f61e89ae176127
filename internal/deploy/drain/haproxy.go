package drain

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy/spec"
)

// instances are several balancers in front of the same servers. A member serves if it does on all of them.
type instances []balancer

func (all instances) members(ctx context.Context) (map[string]member, error) {
	joined := map[string]member{}
	for _, instance := range all {
		members, err := instance.members(ctx)
		if err != nil {
			return nil, err
		}
		for name, m := range members {
			if other, known := joined[name]; known {
				m.healthy = m.healthy && other.healthy
				m.drained = m.drained || other.drained
				m.maintenance = m.maintenance || other.maintenance
				m.sessions += other.sessions
			}
			joined[name] = m
		}
	}
	return joined, nil
}

func (all instances) set(ctx context.Context, name string, drained bool) (err error) {
	if !spec.IsName(name) { // it stands in a command
		return fmt.Errorf("%q is no name of a server in HAProxy", name)
	}
	for _, instance := range all {
		err = errors.Join(err, instance.set(ctx, name, drained))
	}
	return err
}

// memberOf reads a status of HAProxy's statistics. "UP 1/3" has begun to fail its checks, and
// "no check" is a server without any. One that is drained and down reads "DOWN", so it counts as
// not drained, which costs only a second request.
func memberOf(status string, sessions int) member {
	return member{
		healthy:     status == "UP" || status == "no check" || status == "DRAIN",
		drained:     strings.HasPrefix(status, "DRAIN"),
		maintenance: strings.HasPrefix(status, "MAINT"),
		sessions:    sessions,
	}
}

func stateOf(drained bool) string {
	if drained {
		return "drain"
	}
	return "ready"
}

// runtimeAPI is a `stats socket` of the level admin.
type runtimeAPI struct {
	address, backend string
	timeout          time.Duration
}

func (r runtimeAPI) ask(ctx context.Context, command string) (string, error) {
	network := "tcp"
	if filepath.IsAbs(r.address) {
		network = "unix"
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, network, r.address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := fmt.Fprintln(conn, command); err != nil {
		return "", err
	}
	answer, err := io.ReadAll(io.LimitReader(conn, maxAnswer))
	return strings.TrimSpace(string(answer)), err
}

func (r runtimeAPI) members(ctx context.Context) (map[string]member, error) {
	const onlyServers = 4
	answer, err := r.ask(ctx, fmt.Sprintf("show stat %s %d -1", r.backend, onlyServers))
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(answer)).ReadAll()
	column := func(name string) int { return slices.Index(rows[0], name) }
	if err != nil || len(rows) == 0 || min(column("svname"), column("status"), column("scur")) < 0 {
		return nil, fmt.Errorf("HAProxy at %s, asked for the backend %s, answers %.200q", r.address, r.backend, answer)
	}
	members := map[string]member{}
	for _, row := range rows[1:] {
		sessions, _ := strconv.Atoi(row[column("scur")]) // HAProxy leaves out what does not apply
		members[row[column("svname")]] = memberOf(row[column("status")], sessions)
	}
	return members, nil
}

func (r runtimeAPI) set(ctx context.Context, name string, drained bool) error {
	answer, err := r.ask(ctx, fmt.Sprintf("set server %s/%s state %s", r.backend, name, stateOf(drained)))
	if answer != "" {
		return fmt.Errorf("HAProxy at %s, told to set %s to %s, answers %.200q", r.address, name, stateOf(drained), answer)
	}
	return err
}

// dataPlane is HAProxy's Data Plane API.
type dataPlane struct {
	api
	address, backend string
	isV2             bool
}

type nativeStats struct {
	Error string
	Stats []struct {
		Name  string
		Stats struct {
			Status string
			Scur   int
		}
	}
}

func (d dataPlane) members(ctx context.Context) (map[string]member, error) {
	processes := make([]nativeStats, 1)
	version, answer := "v3", any(&processes[0])
	if d.isV2 {
		version, answer = "v2", &processes
	}
	address := d.address + "/" + version + "/services/haproxy/stats/native?type=server&parent=" + url.QueryEscape(d.backend)
	if err := d.call(ctx, http.MethodGet, address, nil, answer); err != nil {
		return nil, err
	}
	members := map[string]member{}
	for _, process := range processes {
		if process.Error != "" {
			return nil, fmt.Errorf("%s answers %.200q", d.address, process.Error)
		}
		for _, server := range process.Stats {
			members[server.Name] = memberOf(server.Stats.Status, members[server.Name].sessions+server.Stats.Scur)
		}
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("%s knows no server in the backend %s", d.address, d.backend)
	}
	return members, nil
}

func (d dataPlane) set(ctx context.Context, name string, drained bool) error {
	address := fmt.Sprintf("%s/v3/services/haproxy/runtime/backends/%s/servers/%s", d.address, d.backend, name)
	if d.isV2 {
		address = fmt.Sprintf("%s/v2/services/haproxy/runtime/servers/%s?backend=%s", d.address, name, url.QueryEscape(d.backend))
	}
	return d.call(ctx, http.MethodPut, address, map[string]string{"admin_state": stateOf(drained)}, nil)
}
