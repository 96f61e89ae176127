package observe

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
)

// What a task tells a service may change nothing that can be seen. That it has talked to one shows
// without tracing it. The kernel counts the TCP connections that a host opens. And connecting to a
// socket file sets its time of access, if that is not later than the time it was made.

const systemdSocket = "/run/systemd/private"

// contacts returns what has been connected to since markSockets.
func (o *Observer) contacts() (reached []string) {
	if opened := o.connectionsOpened(); o.opened >= 0 && opened > o.opened {
		reached = append(reached, "a TCP port")
	}
	for _, socket := range o.sockets {
		var state unix.Stat_t
		if unix.Lstat(o.tree.Root+socket, &state) == nil && state.Atim != state.Mtim {
			reached = append(reached, socket)
		}
	}
	return reached
}

func (o *Observer) connectionsOpened() (count int) {
	rows := slices.DeleteFunc(table(o.tree.net()+"/snmp"), func(row []string) bool { return len(row) == 0 || row[0] != "Tcp:" })
	if len(rows) == 2 {
		if column := slices.Index(rows[0], "ActiveOpens"); column > 0 && column < len(rows[1]) {
			count, _ = strconv.Atoi(rows[1][column])
		}
	}
	return count
}

// markSockets prepares the sockets on which services listen. Every program may ask for an
// account's name or write to the journal, so those sockets are left out.
func (o *Observer) markSockets() {
	const listening = "00010000"
	everyones := []string{"/run/systemd", "/run/nscd", "/var/run/nscd", "/var/lib/sss/pipes"}
	o.opened = o.connectionsOpened()
	o.sockets = nil
	for _, row := range table(o.tree.net() + "/unix") {
		if len(row) < 8 || row[3] != listening || !strings.HasPrefix(row[7], "/") {
			continue
		}
		socket := row[7]
		if o.tree.Root != "/" { // a link would lead out of the tree
			socket = strings.Replace(socket, "/var/run/", "/run/", 1)
		}
		if socket != systemdSocket && slices.ContainsFunc(everyones, func(folder string) bool { return change.Within(socket, folder) }) {
			continue
		}
		info, err := os.Lstat(o.tree.Root + socket)
		if err == nil && info.Mode()&os.ModeSocket != 0 && os.Chtimes(o.tree.Root+socket, info.ModTime(), time.Time{}) == nil {
			o.sockets = append(o.sockets, socket)
		}
	}
}
