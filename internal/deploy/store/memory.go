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
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/template"
)

// A Memory is what the runs in one place leave for each other. It implements runner.Memory.
type Memory struct {
	store *Store
	place string
}

// Memory returns that of a job's place.
func (s *Store) Memory(job *spec.Job) Memory {
	return Memory{s, job.Application + "/" + job.Environment + "/" + job.Artifact.Name}
}

// Pending returns what unfinished runs have left on the hosts.
func (m Memory) Pending(ctx context.Context) ([]*runner.Leftover, error) {
	return documents[runner.Leftover](ctx, m.store.Reader, `SELECT record FROM fixpoint_pending WHERE place = $1`, m.place)
}

// SavePending replaces what is left on one host.
func (m Memory) SavePending(ctx context.Context, left runner.Leftover) error {
	return m.store.Write(ctx, func(t *Tx) error {
		if len(left.Pending) == 0 {
			return t.exec(ctx, `DELETE FROM fixpoint_pending WHERE place = $1 AND host = $2`, m.place, left.Host)
		}
		return t.exec(ctx, `INSERT INTO fixpoint_pending VALUES ($1, $2, $3) ON CONFLICT (place, host) DO UPDATE SET record = excluded.record`,
			m.place, left.Host, document{left})
	})
}

// Passwords returns the content of the files that password lookups have made, by path.
func (m Memory) Passwords(ctx context.Context) (map[string]string, error) {
	paths, err := column[string](ctx, m.store.Reader, `SELECT path FROM fixpoint_passwords WHERE place = $1`, m.place)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	key, err := m.store.passwordKey(ctx, false)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, path := range paths {
		files[path], err = m.password(ctx, m.store.Reader, key, path)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// SavePassword stores a file's content, unless another run has changed it from before. It returns what is stored.
func (m Memory) SavePassword(ctx context.Context, path, before, after string) (kept string, err error) {
	key, err := m.store.passwordKey(ctx, true)
	if err != nil {
		return "", err
	}
	err = m.store.Write(ctx, func(t *Tx) error {
		kept, err = m.password(ctx, t.Reader, key, path)
		if !errors.Is(err, ErrNotFound) && (err != nil || kept != before) {
			return err
		}
		kept = after
		sealed := key.Seal(nil, nil, []byte(after), []byte(m.place+"\x00"+path))
		return t.exec(ctx, `INSERT INTO fixpoint_passwords VALUES ($1, $2, $3) ON CONFLICT (place, path) DO UPDATE SET sealed = excluded.sealed`,
			m.place, path, base64.StdEncoding.EncodeToString(sealed))
	})
	return kept, err
}

func (m Memory) password(ctx context.Context, r Reader, key cipher.AEAD, path string) (string, error) {
	text, err := one[string](ctx, r, `SELECT sealed FROM fixpoint_passwords WHERE place = $1 AND path = $2`, m.place, path)
	if err != nil {
		return "", err
	}
	sealed, _ := base64.StdEncoding.DecodeString(text) // what is damaged does not open
	plain, err := key.Open(nil, nil, sealed, []byte(m.place+"\x00"+path))
	if err != nil {
		return "", fmt.Errorf("%w: the stored password %s was encrypted with another key", runner.ErrNoKey, path)
	}
	return string(plain), nil
}

// passwordKey returns AES-GCM under the key that the settings name or, with SQLite, one in a file beside the state.
func (s *Store) passwordKey(ctx context.Context, create bool) (cipher.AEAD, error) {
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
	key, err := hkdf.Key(sha256.New, []byte(text), nil, "fixpoint passwords 1", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
