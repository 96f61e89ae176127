package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"fixpoint/internal/remote/transport/sshconfig"
)

// A keyring holds what a run logs in with, so that a passphrase is asked for once.
type keyring struct {
	world World
	ask   func(prompt string) (string, error)

	unlocking sync.Mutex // one question at a time
	unlocked  map[string]unlockedKey

	mu     sync.Mutex
	agents map[string]agent.ExtendedAgent
	conns  []net.Conn
}

type unlockedKey struct {
	signer ssh.Signer
	err    error
}

func (k *keyring) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, conn := range k.conns {
		conn.Close()
	}
}

// agentSocket is the path of ssh-agent's socket, or "".
func (k *keyring) agentSocket(settings *sshconfig.Settings) string {
	switch setting := settings.Get("identityagent"); {
	case setting == "none":
		return ""
	case setting == "" || setting == "SSH_AUTH_SOCK":
		return k.world.Getenv("SSH_AUTH_SOCK")
	case strings.HasPrefix(setting, "$"):
		return os.Expand(setting, k.world.Getenv)
	default:
		return settings.Path(setting)
	}
}

func (k *keyring) agentSigners(socket string) ([]ssh.Signer, error) {
	if socket == "" {
		return nil, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.agents[socket] == nil {
		conn, err := net.Dial("unix", socket)
		if err != nil {
			return nil, err
		}
		if k.agents == nil {
			k.agents = map[string]agent.ExtendedAgent{}
		}
		k.agents[socket], k.conns = agent.NewClient(conn), append(k.conns, conn)
	}
	return k.agents[socket].Signers()
}

func (k *keyring) unlock(name string, pem []byte, passphrase string, mayAsk bool) (ssh.Signer, error) {
	k.unlocking.Lock()
	defer k.unlocking.Unlock()
	id := string(pem) + passphrase
	if key, ok := k.unlocked[id]; ok {
		return key.signer, key.err
	}
	key := unlockedKey{err: errors.New("it needs a passphrase; add it to ssh-agent")}
	if passphrase != "" {
		key.signer, key.err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase))
	}
	for try := 0; key.err != nil && k.ask != nil && mayAsk && try < 3; try++ {
		typed, err := k.ask(fmt.Sprintf("Enter passphrase for key '%s': ", name))
		if err != nil || typed == "" {
			break
		}
		key.signer, key.err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(typed))
	}
	if k.unlocked == nil {
		k.unlocked = map[string]unlockedKey{}
	}
	k.unlocked[id] = key
	return key.signer, key.err
}

// A lockedKey is unlocked only once a server has accepted its public half.
type lockedKey struct {
	public ssh.PublicKey
	unlock func() (ssh.Signer, error)
}

func (k lockedKey) PublicKey() ssh.PublicKey { return k.public }

func (k lockedKey) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(random, data, "")
}

func (k lockedKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := k.unlock()
	if err != nil {
		return nil, err
	}
	if flexible, ok := signer.(ssh.AlgorithmSigner); ok {
		return flexible.SignWithAlgorithm(random, data, algorithm)
	}
	return signer.Sign(random, data)
}

// parseKey reads a private key. public, if known, saves asking for a passphrase that is not needed.
func (l *login) parseKey(name string, pem []byte, public ssh.PublicKey) (ssh.Signer, error) {
	signer, err := ssh.ParsePrivateKey(pem)
	locked, ok := errors.AsType[*ssh.PassphraseMissingError](err)
	if !ok {
		return signer, err
	}
	unlock := func() (signer ssh.Signer, err error) {
		l.patiently(func() {
			signer, err = l.dialer.keys.unlock(name, pem, l.target.PrivateKeyPassphrase, !l.settings.Is("batchmode", false))
		})
		if err != nil {
			return nil, fmt.Errorf("key %s: %w", name, err)
		}
		return signer, nil
	}
	if locked.PublicKey != nil {
		public = locked.PublicKey
	}
	if public == nil {
		return unlock()
	}
	return lockedKey{public, unlock}, nil
}

func readPublicKey(paths ...string) ssh.PublicKey {
	for _, path := range paths {
		if content, err := os.ReadFile(path); err == nil {
			if key, _, _, _, err := ssh.ParseAuthorizedKey(content); err == nil {
				return key
			}
		}
	}
	return nil
}

func sameKey(a, b ssh.PublicKey) bool {
	return a != nil && b != nil && bytes.Equal(a.Marshal(), b.Marshal())
}

// identity returns the signer for a key file, which is ssh-agent's if that holds the key.
func (l *login) identity(path string, held []ssh.Signer) (ssh.Signer, error) {
	public := readPublicKey(path+".pub", path)
	inAgent := func(key ssh.PublicKey) int {
		return slices.IndexFunc(held, func(signer ssh.Signer) bool { return sameKey(signer.PublicKey(), key) })
	}
	if i := inAgent(public); i >= 0 {
		return held[i], nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	signer, err := l.parseKey(path, pem, public)
	if err != nil && strings.Contains(err.Error(), "unhandled key type") || err == nil && strings.HasPrefix(signer.PublicKey().Type(), "sk-") {
		l.beyond, err = "the key "+path, errors.ErrUnsupported
	}
	if err != nil {
		return nil, fmt.Errorf("key %s: %w", path, err)
	}
	if i := inAgent(signer.PublicKey()); i >= 0 {
		return held[i], nil
	}
	return signer, nil
}

// signers lists the keys to offer: those that were named, ssh-agent's, then the default files.
func (l *login) signers() ([]ssh.Signer, error) {
	held, err := l.dialer.keys.agentSigners(l.dialer.keys.agentSocket(l.settings))
	if err != nil {
		l.problems = append(l.problems, "ssh-agent: "+err.Error())
	}
	var signers []ssh.Signer
	if l.target.PrivateKey != "" {
		signer, err := l.parseKey("ansible_private_key", []byte(l.target.PrivateKey), nil)
		if err != nil {
			return nil, fmt.Errorf("ansible_private_key: %w", err)
		}
		signers = append(signers, signer)
	}
	paths, certificates := l.settings.All("identityfile"), slices.Clone(l.settings.All("certificatefile"))
	named := len(paths) > 0
	if !named {
		paths = []string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk"}
	}
	var files []ssh.Signer
	for _, path := range paths {
		certificates = append(certificates, path+"-cert.pub")
		signer, err := l.identity(l.settings.Path(path), held)
		if err == nil {
			files = append(files, signer)
		} else if named || !errors.Is(err, fs.ErrNotExist) {
			l.problems = append(l.problems, err.Error())
		}
	}
	if l.settings.Is("identitiesonly", false) {
		held = nil
	}
	if named {
		signers = slices.Concat(signers, files, held)
	} else {
		signers = slices.Concat(signers, held, files)
	}
	return distinct(append(l.certified(certificates, signers), signers...)), nil
}

func (l *login) certified(paths []string, signers []ssh.Signer) []ssh.Signer {
	var certified []ssh.Signer
	for _, path := range paths {
		certificate, ok := readPublicKey(l.settings.Path(path)).(*ssh.Certificate)
		if !ok {
			continue
		}
		for _, signer := range signers {
			if paired, err := ssh.NewCertSigner(certificate, signer); err == nil {
				certified = append(certified, paired)
			}
		}
	}
	return certified
}

// distinct drops repeats, since a server counts each offer against its MaxAuthTries.
func distinct(signers []ssh.Signer) []ssh.Signer {
	seen := map[string]bool{}
	return slices.DeleteFunc(signers, func(signer ssh.Signer) bool {
		key := string(signer.PublicKey().Marshal())
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}
