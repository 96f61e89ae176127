package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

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
	// openssl writes a block with the curve's name before the key.
	if _, key, found := bytes.Cut(pem, []byte("-----END EC PARAMETERS-----")); found {
		pem = key
	}
	signer, err := ssh.ParsePrivateKey(pem)
	locked, ok := errors.AsType[*ssh.PassphraseMissingError](err)
	if !ok {
		return signer, err
	}
	unlock := func() (signer ssh.Signer, err error) {
		l.patiently(func() {
			signer, err = l.dialer.keys.unlock(name, pem, l.target.PrivateKeyPassphrase, l.ask)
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
	if needsSystemSSH(pem, signer, err) {
		l.beyond = "the key " + path
		err = errors.ErrUnsupported
	}
	if err != nil {
		return nil, fmt.Errorf("key %s: %w", path, err)
	}
	if i := inAgent(signer.PublicKey()); i >= 0 {
		return held[i], nil
	}
	return signer, nil
}

// needsSystemSSH reports whether a file holds a security key, or a private key in a form that we cannot read.
func needsSystemSSH(pem []byte, parsed ssh.Signer, err error) bool {
	if err == nil {
		return strings.HasPrefix(parsed.PublicKey().Type(), "sk-")
	}
	return strings.Contains(err.Error(), "unhandled key type") || bytes.Contains(pem, []byte("BEGIN ENCRYPTED PRIVATE KEY"))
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
		if path == "none" {
			continue
		}
		certificates = append(certificates, path+"-cert.pub")
		if _, ok := readPublicKey(l.settings.Path(path)).(*ssh.Certificate); ok {
			certificates = append(certificates, path)
			path = strings.TrimSuffix(path, "-cert.pub")
		}
		signer, err := l.identity(l.settings.Path(path), held)
		if err == nil {
			files = append(files, signer)
		} else if named || !errors.Is(err, fs.ErrNotExist) {
			l.problems = append(l.problems, err.Error())
		}
	}
	certified := l.certified(certificates, slices.Concat(signers, files, held))
	if l.settings.Is("identitiesonly", false) {
		held = nil
	}
	if named {
		signers = slices.Concat(signers, files, held)
	} else {
		signers = slices.Concat(signers, held, files)
	}
	for _, signer := range distinct(append(certified, signers...)) {
		if allowed, err := restrict(l.settings, signer); err != nil {
			l.problems = append(l.problems, err.Error())
		} else {
			l.keys = append(l.keys, l.dispensable(allowed))
		}
	}
	return l.keys, nil
}

// A dispensableKey makes way for the keys after it if it cannot sign, as when it stays locked.
type dispensableKey struct {
	ssh.AlgorithmSigner
	failed func(error)
}

func (k *dispensableKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signature, err := k.AlgorithmSigner.SignWithAlgorithm(random, data, algorithm)
	if err != nil {
		k.failed(err)
	}
	return signature, err
}

func (l *login) dispensable(signer ssh.Signer) ssh.Signer {
	flexible, ok := signer.(ssh.AlgorithmSigner)
	if !ok {
		return signer
	}
	key := &dispensableKey{flexible, func(err error) {
		at := slices.IndexFunc(l.keys, func(other ssh.Signer) bool { return sameKey(other.PublicKey(), signer.PublicKey()) })
		l.keys = l.keys[at+1:]
		l.keyFailed = at >= 0
		l.problems = append(l.problems, err.Error())
	}}
	if limited, ok := signer.(ssh.MultiAlgorithmSigner); ok {
		if wrapped, err := ssh.NewSignerWithAlgorithms(key, limited.Algorithms()); err == nil {
			return wrapped
		}
		return signer
	}
	return key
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
