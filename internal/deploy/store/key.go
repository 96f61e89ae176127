package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/template"
)

// A key encrypts what runs leave for each other. Each text is bound to its row, so it cannot be moved to another.
type key struct{ box cipher.AEAD }

func (k *key) seal(text, owner, name string) string {
	return base64.StdEncoding.EncodeToString(k.box.Seal(nil, nil, []byte(text), []byte(owner+"\x00"+name)))
}

func (k *key) open(sealed, owner, name string) (text string, ok bool) {
	raw, _ := base64.StdEncoding.DecodeString(sealed) // what is damaged does not open
	plain, err := k.box.Open(nil, nil, raw, []byte(owner+"\x00"+name))
	return string(plain), err == nil
}

// key returns the one that the settings name or, with SQLite, one in a file beside the state.
func (s *Store) key(ctx context.Context, create bool) (*key, error) {
	ref := s.settings.Passwords.KeyRef
	if ref == "" && s.settings.IsShared() {
		return nil, fmt.Errorf("%w: a password that a lookup makes must reach every batch, and is not stored in the clear. "+
			"Set passwords.key_ref in %s on every worker", runner.ErrNoKey, settings.File)
	}
	if ref == "" {
		path := s.settings.State + ".key"
		ref = "file:" + path
		if _, err := os.Stat(path); err != nil && create {
			if err := template.WritePrivate(path, rand.Text()+rand.Text()+"\n", false); err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, fmt.Errorf("%w: %w", runner.ErrNoKey, err)
			}
		}
	}
	text, err := s.settings.Secrets("").Resolve(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", runner.ErrNoKey, err)
	}
	derived, err := hkdf.Key(sha256.New, []byte(text), nil, "fixpoint passwords 1", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	box, err := cipher.NewGCMWithRandomNonce(block)
	return &key{box}, err
}
