package network_test

import (
	"bufio"
	"cmp"
	"crypto/ed25519"
	"fmt"
	"io"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
)

// A testSwitch applies commands much as IOS does. It shares no code with the product.
type testSwitch struct {
	mu     sync.Mutex
	blocks map[string][]string // by header; global lines are under ""
	mode   string
	logins int
}

var (
	header  = regexp.MustCompile(`^(interface |router |vlan |ip access-list )`)
	primary = regexp.MustCompile(`^ip address \S+ \S+$`)
	// A line replaces any other that starts with the same match.
	slot = regexp.MustCompile(`^(hostname|description|speed|mtu|duplex|name|state|router-id|maximum-paths|switchport mode|switchport \w+ (allowed |native )?vlan|area \S+ (stub|default-cost)|network \S+ \S+|ip route \S+ \S+ \S+|\d+ )`)
)

func (s *testSwitch) apply(line string) {
	line, negated := strings.CutPrefix(line, "no ")
	line = strings.NewReplacer("int Gi", "interface GigabitEthernet", "loopback", "Loopback", "logging buff ", "logging buffered ", "eq 80", "eq www").Replace(line)
	switch {
	case header.MatchString(line) && negated:
		delete(s.blocks, line)
		return
	case header.MatchString(line):
		s.mode, s.blocks[line] = line, slices.Clip(s.blocks[line])
		return
	case strings.HasPrefix(line, "hostname") || strings.HasPrefix(line, "ip route"):
		s.mode = ""
	case strings.HasPrefix(line, "ipv6 address "):
		line = "ipv6 address " + strings.ToUpper(line[len("ipv6 address "):])
	case strings.HasPrefix(line, "switchport trunk allowed vlan "):
		line = s.editVLANs(strings.Fields(line)[4:])
	}
	lines := slices.DeleteFunc(s.blocks[s.mode], func(old string) bool {
		bothPrimary := !negated && primary.MatchString(line) && primary.MatchString(old)
		return old == line || bothPrimary || negated && strings.HasPrefix(old, line+" ") || slot.MatchString(line) && slot.FindString(old) == slot.FindString(line)
	})
	if !negated {
		lines = append(lines, line)
	}
	slices.Sort(lines)
	s.blocks[s.mode] = lines
}

// editVLANs is for lists with no ranges.
func (s *testSwitch) editVLANs(words []string) string {
	const command = "switchport trunk allowed vlan "
	ids := strings.Split(words[len(words)-1], ",")
	for _, line := range s.blocks[s.mode] {
		if old, ok := strings.CutPrefix(line, command); ok && words[0] == "add" {
			ids = append(ids, strings.Split(old, ",")...)
		} else if ok && words[0] == "remove" {
			ids = slices.DeleteFunc(strings.Split(old, ","), func(id string) bool { return slices.Contains(ids, id) })
		}
	}
	slices.Sort(ids)
	return command + cmp.Or(strings.Join(slices.Compact(ids), ","), "none")
}

func (s *testSwitch) show(command string) (text string) {
	if command == "show vlan" {
		text = "VLAN Name Status Ports\n"
	}
	_, filter, _ := strings.Cut(command, " | ")
	_, filter, _ = strings.Cut(filter, " ")
	wanted := regexp.MustCompile(filter)
	for _, line := range s.blocks[""] {
		if wanted.MatchString(line) && command != "show vlan" {
			text += line + "\n"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.blocks)) {
		lines := s.blocks[name]
		if id, err := strconv.Atoi(strings.TrimPrefix(name, "vlan ")); err == nil && command == "show vlan" {
			label, status := fmt.Sprintf("VLAN%04d", id), "active"
			for _, line := range lines {
				if given, ok := strings.CutPrefix(line, "name "); ok {
					label = given
				} else if line == "state suspend" {
					status = "suspended"
				}
			}
			if slices.Contains(lines, "shutdown") {
				status = status[:3] + "/lshut"
			}
			text += fmt.Sprintln(id, label, status)
		} else if name != "" && wanted.MatchString(name) && command != "show vlan" {
			text += strings.Join(append([]string{name}, lines...), "\n ") + "\n"
		}
	}
	return text
}

func (s *testSwitch) serve(terminal io.ReadWriter) {
	in, prompt, reply := bufio.NewReader(terminal), "sw#", ""
	for {
		fmt.Fprint(terminal, reply, "\r\n", prompt)
		line, err := in.ReadString('\r')
		line = strings.TrimSpace(line)
		if err != nil {
			return
		}
		s.mu.Lock()
		reply = line + "\r\n"
		switch {
		case strings.Contains(line, "nonsense"):
			reply += "% Invalid input detected at '^' marker."
		case line == "show silence":
			reply, prompt = reply+"thinking", ""
		case line == "show privilege":
			reply += "Current privilege level is 15"
		case line == "show version":
			reply += "Cisco IOS Software, Version 15.9\nsw uptime is 1 day"
		case strings.HasPrefix(line, "show "):
			reply += s.show(line)
		case line == "configure terminal":
			prompt, s.mode = "sw(config)#", ""
		case line == "end":
			prompt = "sw#"
		case prompt != "sw#":
			s.apply(line)
		}
		s.mu.Unlock()
	}
}

// switches serves n devices on a loopback port, where the login name picks one, and returns their inventory.
func switches(t testing.TB, n int) (all []*testSwitch, inventory string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	key, keyErr := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil || keyErr != nil {
		t.Fatal(err, keyErr)
	}
	t.Cleanup(func() { listener.Close() })
	for i := range n {
		all = append(all, &testSwitch{blocks: map[string][]string{"interface GigabitEthernet0/1": nil, "interface GigabitEthernet0/2": {"shutdown"}, "vlan 1": {"name default"}}})
		inventory += fmt.Sprintf("sw%d ansible_user=%d\n", i, i)
	}
	config := &ssh.ServerConfig{PasswordCallback: func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) { return &ssh.Permissions{}, nil }}
	config.AddHostKey(key)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go logIn(conn, config, all)
		}
	}()
	return all, inventory + fmt.Sprintf("[all:vars]\nansible_host=127.0.0.1\nansible_port=%d\nansible_password=x\n"+
		"ansible_connection=ansible.netcommon.network_cli\nansible_network_os=cisco.ios.ios\n", listener.Addr().(*net.TCPAddr).Port)
}

func logIn(conn net.Conn, config *ssh.ServerConfig, all []*testSwitch) {
	server, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	i, _ := strconv.Atoi(server.User())
	for offered := range channels {
		channel, requests, _ := offered.Accept()
		for request := range requests {
			if request.Reply(true, nil) == nil && request.Type == "shell" {
				all[i].mu.Lock()
				all[i].logins++
				all[i].mu.Unlock()
				go all[i].serve(channel)
			}
		}
	}
}

func (s *testSwitch) config() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.show("show running-config")
}
