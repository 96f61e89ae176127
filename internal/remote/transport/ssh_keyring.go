package transport

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"fixpoint/internal/remote/transport/sshconfig"
)

// A keyring holds what a run logs in with, so that a passphrase is asked for once.
type keyring struct {
	world World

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
		k.agents[socket] = agent.NewClient(conn)
		k.conns = append(k.conns, conn)
	}
	return k.agents[socket].Signers()
}

func (k *keyring) unlock(name string, pem []byte, passphrase string, ask Ask) (ssh.Signer, error) {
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
	for try := 0; key.err != nil && try < 3; try++ {
		typed, err := ask(fmt.Sprintf("Enter passphrase for key '%s': ", name), false)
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
