package vault

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Secret is a password and the id that it goes by.
type Secret struct {
	ID       string
	Password string
}

func (s Secret) String() string { return s.ID + "@********" }

// A Keyring holds a run's passwords. The zero value holds none.
type Keyring struct {
	Secrets []Secret
	MatchID bool // try only the passwords whose id the vault names
}

// Open decrypts data and returns the secret that did it.
func (k Keyring) Open(data []byte) ([]byte, Secret, error) {
	sealed, err := parse(data)
	if err != nil {
		return nil, Secret{}, err
	}
	if len(k.Secrets) == 0 {
		return nil, Secret{}, errors.New("attempting to decrypt but no vault secrets found: give --vault-password-file, --vault-id or --ask-vault-pass")
	}
	// Passwords with the id of the vault come first. The others follow, unless ids must match.
	for _, named := range []bool{true, false} {
		if k.MatchID && !named {
			break
		}
		for _, secret := range k.Secrets {
			if (secret.ID == sealed.id) != named {
				continue
			}
			if plain, err := sealed.open(secret.Password); !errors.Is(err, ErrWrongPassword) {
				return plain, secret, err
			}
		}
	}
	for _, secret := range k.Secrets {
		// It is not dropped: Ansible encrypts with it, so there are vaults that need it.
		if strings.HasPrefix(secret.Password, byteOrderMark) {
			return nil, Secret{}, fmt.Errorf("%w; a password's file starts with a byte order mark, which counts as part of the password", ErrWrongPassword)
		}
	}
	return nil, Secret{}, ErrWrongPassword
}

// ReadPassword reads the password in the file at path or, if that is executable, runs it.
// A script named *-client is told the id.
func (k Keyring) ReadPassword(path, id string, prepare func(*exec.Cmd)) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", fmt.Errorf("the password file %s was not found", path)
	}
	var password []byte
	if info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
		script := exec.Command(path)
		if strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client") {
			script.Args = append(script.Args, "--vault-id", id)
		}
		prepare(script)
		password, err = script.Output()
		if err != nil {
			return "", fmt.Errorf("the password script %s failed (if it is no script, remove its executable bit): %w", path, err)
		}
		password = bytes.Trim(password, "\r\n")
	} else {
		password, err = os.ReadFile(path)
		if err != nil {
			return "", err
		}
		password = bytes.TrimSpace(password)
		if IsVault(password) {
			password, _, err = k.Open(password)
			if err != nil {
				return "", fmt.Errorf("%s: %w", path, err)
			}
			password = bytes.Trim(password, "\r\n")
		}
	}
	if len(password) == 0 {
		return "", fmt.Errorf("the password from %s is empty", path)
	}
	return string(password), nil
}
