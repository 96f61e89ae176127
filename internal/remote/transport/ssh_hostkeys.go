package transport

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"fixpoint/internal/remote/transport/sshconfig"
)

// hostKeys reads known_hosts files, again whenever a play has changed them.
type hostKeys struct {
	warn func(string)

	mu    sync.Mutex
	cache map[string]knownHosts // by the files' names
}

type knownHosts struct {
	stamp string
	check ssh.HostKeyCallback
}

// A hostKeyPolicy decides on the key of one host.
type hostKeyPolicy struct {
	*hostKeys
	settings *sshconfig.Settings
	address  string
	file     string // where a new key is written
	known    ssh.HostKeyCallback
	changed  bool // the key is not the one on record, and was let pass
}

type hostKeyError struct{ reason string }

func (e *hostKeyError) Error() string { return "Host key verification failed: " + e.reason }

func (h *hostKeys) policy(settings *sshconfig.Settings) (*hostKeyPolicy, error) {
	personal, global := settings.All("userknownhostsfile"), settings.All("globalknownhostsfile")
	if personal == nil {
		personal = []string{"~/.ssh/known_hosts", "~/.ssh/known_hosts2"}
	}
	if global == nil {
		global = []string{"/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2"}
	}
	var paths []string
	var stamp string
	for _, path := range slices.Concat(personal, global) {
		path = settings.Path(path)
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			paths, stamp = append(paths, path), fmt.Sprint(stamp, info.Size(), info.ModTime())
		}
	}
	policy := &hostKeyPolicy{hostKeys: h, settings: settings, file: settings.Path(personal[0])}
	policy.address = net.JoinHostPort(strings.ToLower(settings.HostName()), settings.Port())
	if alias := settings.Get("hostkeyalias"); alias != "" {
		policy.address = net.JoinHostPort(alias, "22")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	name := strings.Join(paths, "\x00")
	if cached, ok := h.cache[name]; !ok || cached.stamp != stamp {
		check, err := knownhosts.New(paths...)
		if err != nil {
			return nil, &BeyondError{err.Error()}
		}
		if h.cache == nil {
			h.cache = map[string]knownHosts{}
		}
		h.cache[name] = knownHosts{stamp, check}
	}
	policy.known = h.cache[name].check
	return policy, nil
}

func (p *hostKeyPolicy) lookup(key ssh.PublicKey) error {
	return p.known(p.address, &net.TCPAddr{}, key)
}

// order puts first the kinds of key that are on record, or the host might show another.
func (p *hostKeyPolicy) order(algorithms []string) []string {
	nobody, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	mismatch, ok := errors.AsType[*knownhosts.KeyError](p.lookup(nobody))
	if !ok {
		return algorithms
	}
	var first []string
	for _, algorithm := range algorithms {
		kind := strings.Replace(algorithm, "-cert-v01@openssh.com", "", 1)
		if strings.HasPrefix(kind, "rsa-sha2-") {
			kind = ssh.KeyAlgoRSA
		}
		if slices.ContainsFunc(mismatch.Want, func(known knownhosts.KnownKey) bool { return known.Key.Type() == kind }) {
			first = append(first, algorithm)
		}
	}
	// The records may be of authorities, which sign keys of any kind.
	certificates := slices.DeleteFunc(slices.Clone(algorithms), func(name string) bool { return !strings.Contains(name, "-cert-") })
	if len(first) > 0 && slices.ContainsFunc(mismatch.Want, isAuthority) {
		return prefer(prefer(algorithms, first...), certificates...)
	}
	return prefer(algorithms, first...)
}

func isAuthority(known knownhosts.KnownKey) bool {
	content, _ := os.ReadFile(known.Filename)
	lines := strings.Split(string(content), "\n")
	return known.Line <= len(lines) && strings.HasPrefix(strings.TrimSpace(lines[known.Line-1]), "@cert-authority")
}

func (p *hostKeyPolicy) check(key ssh.PublicKey) error {
	err := p.lookup(key)
	if certificate, ok := key.(*ssh.Certificate); ok && err != nil && !strings.Contains(err.Error(), "revoked") {
		key = certificate.Key // as ssh does when no authority vouches for it
		err = p.lookup(key)
	}
	if err == nil {
		return nil
	}
	mismatch, ok := errors.AsType[*knownhosts.KeyError](err)
	if !ok {
		return &hostKeyError{err.Error()}
	}
	name, strict := knownhosts.Normalize(p.address), p.settings.Is("stricthostkeychecking", true)
	if len(mismatch.Want) > 0 {
		reason := fmt.Sprintf("the key of %s has changed to %s; the old one is at %s:%d",
			name, ssh.FingerprintSHA256(key), mismatch.Want[0].Filename, mismatch.Want[0].Line)
		if strict {
			return &hostKeyError{reason}
		}
		p.changed = true
		p.warn(reason)
		return nil
	}
	if strict && !strings.EqualFold(p.settings.Get("stricthostkeychecking"), "accept-new") {
		return &hostKeyError{fmt.Sprintf("%s (%s) is not in %s; check its key and add it, for example by logging in once with ssh",
			name, ssh.FingerprintSHA256(key), p.file)}
	}
	if err := p.record(name, key); err != nil {
		p.warn(fmt.Sprintf("the key of %s could not be recorded: %v", name, err))
	}
	return nil
}

func (p *hostKeyPolicy) record(name string, key ssh.PublicKey) error {
	if p.file == "none" {
		return nil
	}
	if p.settings.Is("hashknownhosts", false) {
		name = knownhosts.HashHostname(name)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = os.Mkdir(filepath.Dir(p.file), 0o700) // opening the file reports what matters
	file, err := os.OpenFile(p.file, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	line := name + " " + string(ssh.MarshalAuthorizedKey(key))
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		last := make([]byte, 1)
		if _, err := file.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
			line = "\n" + line
		}
	}
	_, err = file.WriteString(line)
	return cmp.Or(err, file.Close())
}
