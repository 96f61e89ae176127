package transport

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"fixpoint/internal/remote/transport/sshconfig"
)

// hostKeys is what a run knows of its hosts' keys.
type hostKeys struct {
	warn  func(string)
	files knownFiles

	admitting sync.Mutex      // one new key at a time, so that the user is asked once about each
	answers   map[string]bool // what the user said, by name and fingerprint
}

// A hostKeyPolicy decides on the key of one host, as ssh does. A certificate passes if an authority
// on record has signed it, and is otherwise taken as the plain key in it. A key passes if it is on
// record. If others are, it has changed. If none is, a record without the port will do; failing
// that the key is new.
type hostKeyPolicy struct {
	*hostKeys
	settings *sshconfig.Settings
	ask      Ask
	host     string // HostKeyAlias, or else the host's name
	name     string // as in known_hosts, with the port unless that is 22
	paths    []string
	file     string // where a new key is written
	changed  bool   // the key is not the one on record, and was let pass
}

type hostKeyError struct{ reason string }

func (e *hostKeyError) Error() string { return "Host key verification failed: " + e.reason }

func sameHostKey(first, next ssh.PublicKey) error {
	if !sameKey(first, next) {
		return &hostKeyError{"the host has changed its key in mid-connection"}
	}
	return nil
}

func (h *hostKeys) policy(settings *sshconfig.Settings, ask Ask) *hostKeyPolicy {
	personal, global := settings.All("userknownhostsfile"), settings.All("globalknownhostsfile")
	if personal == nil {
		personal = []string{"~/.ssh/known_hosts", "~/.ssh/known_hosts2"}
	}
	if global == nil {
		global = []string{"/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2"}
	}
	p := &hostKeyPolicy{hostKeys: h, settings: settings, ask: ask, file: settings.Path(personal[0])}
	for _, path := range slices.Concat(personal, global) {
		if path != "none" {
			p.paths = append(p.paths, settings.Path(path))
		}
	}
	alias := settings.Get("hostkeyalias")
	p.host = strings.ToLower(cmp.Or(alias, settings.HostName()))
	p.name = p.host
	if alias == "" && settings.Port() != "22" {
		p.name = "[" + p.host + "]:" + settings.Port()
	}
	return p
}

// order puts first the kinds of key that are on record, or the host might show another. A list that
// the user has spelled out keeps its order.
func (p *hostKeyPolicy) order(algorithms []string) []string {
	if list := p.settings.Get("hostkeyalgorithms"); list != "" && !strings.ContainsAny(list[:1], "+-") {
		return algorithms
	}
	records := p.files.lookup(p.paths, p.name)
	first := slices.DeleteFunc(slices.Clone(algorithms), func(algorithm string) bool {
		return !slices.ContainsFunc(records, func(known knownKey) bool {
			if known.marker == markAuthority {
				return strings.HasSuffix(algorithm, certificateSuffix)
			}
			return known.marker == "" && known.key.Type() == keyTypeOf(algorithm)
		})
	})
	return prefer(algorithms, first...)
}

func find(records []knownKey, marker string, key ssh.PublicKey) bool {
	return slices.ContainsFunc(records, func(known knownKey) bool { return known.marker == marker && sameKey(known.key, key) })
}

// judge compares a key with the records of one name.
func (p *hostKeyPolicy) judge(records []knownKey, key ssh.PublicKey) (trusted, revoked bool) {
	trusted = find(records, "", plainKey(key))
	revoked = find(records, markRevoked, plainKey(key))
	if certificate, ok := key.(*ssh.Certificate); ok {
		vouched := find(records, markAuthority, certificate.SignatureKey) && p.valid(certificate)
		trusted = trusted || vouched
		revoked = revoked || find(records, markRevoked, certificate.SignatureKey)
	}
	return trusted, revoked
}

func (p *hostKeyPolicy) valid(certificate *ssh.Certificate) bool {
	if certificate.CertType != ssh.HostCert || len(certificate.CriticalOptions) > 0 {
		return false
	}
	if !accepts(p.settings, "casignaturealgorithms", certificate.Signature.Format) {
		return false
	}
	return new(ssh.CertChecker).CheckCert(p.host, certificate) == nil
}

func (p *hostKeyPolicy) check(key ssh.PublicKey) error {
	if err := checkSize(p.settings, key); err != nil {
		return &hostKeyError{err.Error()}
	}
	if known, err := p.recognise(key); known || err != nil {
		return err
	}
	p.admitting.Lock()
	defer p.admitting.Unlock()
	if known, err := p.recognise(key); known || err != nil { // another connection may have added it
		return err
	}
	return p.admit(plainKey(key))
}

// recognise reports whether the records let a key pass. If they do not speak of it, there is no error.
func (p *hostKeyPolicy) recognise(key ssh.PublicKey) (bool, error) {
	fingerprint := ssh.FingerprintSHA256(plainKey(key))
	records := p.files.lookup(p.paths, p.name)
	trusted, revoked := p.judge(records, key)
	other := slices.IndexFunc(records, func(known knownKey) bool { return known.marker == "" })
	if !trusted && !revoked && other < 0 && p.name != p.host {
		trusted, revoked = p.judge(p.files.lookup(p.paths, p.host), key)
	}
	if revoked {
		return false, &hostKeyError{fmt.Sprintf("the key of %s (%s) is revoked", p.name, fingerprint)}
	}
	if trusted || other < 0 {
		return trusted, nil
	}
	old := records[other]
	reason := fmt.Sprintf("the key of %s has changed to %s; the old one is at %s:%d", p.name, fingerprint, old.file, old.line)
	if p.settings.Is("stricthostkeychecking", true) {
		return false, &hostKeyError{reason}
	}
	p.changed = true
	p.warn(reason)
	return true, nil
}

// admit decides on a new key, and records it.
func (p *hostKeyPolicy) admit(key ssh.PublicKey) error {
	var admitted bool
	switch strings.ToLower(p.settings.Get("stricthostkeychecking")) {
	case "no", "off", "false", "accept-new":
		admitted = true
	case "", "ask":
		admitted = p.confirm(key)
	}
	if !admitted {
		return &hostKeyError{fmt.Sprintf("%s (%s) is not in %s; check its key and add it, for example by logging in once with ssh",
			p.name, ssh.FingerprintSHA256(key), p.file)}
	}
	if err := p.record(key); err != nil {
		p.warn(fmt.Sprintf("the key of %s could not be recorded: %v", p.name, err))
	}
	return nil
}

// confirm asks in ssh's words, which scripts wait for.
func (p *hostKeyPolicy) confirm(key ssh.PublicKey) bool {
	fingerprint := ssh.FingerprintSHA256(key)
	if answer, asked := p.answers[p.name+fingerprint]; asked {
		return answer
	}
	kind, _, _ := strings.Cut(strings.TrimPrefix(key.Type(), "ssh-"), "-")
	prompt := fmt.Sprintf("The authenticity of host '%s' can't be established.\n%s key fingerprint is %s.\n"+
		"Are you sure you want to continue connecting (yes/no/[fingerprint])? ", p.name, strings.ToUpper(kind), fingerprint)
	const tries = 5
	for range tries {
		typed, err := p.ask(prompt, true)
		typed = strings.TrimSpace(typed)
		if err != nil {
			return false
		}
		yes := strings.EqualFold(typed, "yes") || typed == fingerprint
		if yes || typed == "" || strings.EqualFold(typed, "no") {
			p.answers[p.name+fingerprint] = yes
			return yes
		}
		prompt = "Please type 'yes', 'no' or the fingerprint: "
	}
	return false
}

func (p *hostKeyPolicy) record(key ssh.PublicKey) error {
	if p.file == "none" {
		return nil
	}
	name := p.name
	if p.settings.Is("hashknownhosts", false) {
		name = knownhosts.HashHostname(name)
	}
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
