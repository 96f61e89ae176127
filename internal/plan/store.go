package plan

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"fixpoint/internal/run/hold"
)

// A Store is the folder in which a user's applies are kept track of. It has a key, with which it
// seals what may be secret, and a file for each plan that has been begun.
type Store struct{ Dir string }

func (s Store) cipher() (cipher.AEAD, error) {
	path := filepath.Join(s.Dir, "key")
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = s.makeKey(path)
		key, _ = os.ReadFile(path) // another process may have made it first
	}
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s Store) makeKey(path string) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(s.Dir, "key-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.CopyN(draft, rand.Reader, 32)
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Seal returns data as text that only this store can read.
func (s Store) Seal(data any) (string, error) {
	box, err := s.cipher()
	if err != nil {
		return "", err
	}
	return seal(box, data)
}

// Unseal reads what Seal has returned into data.
func (s Store) Unseal(sealed string, data any) error {
	box, err := s.cipher()
	if err != nil {
		return err
	}
	return unseal(box, sealed, data)
}

func seal(box cipher.AEAD, data any) (string, error) {
	text, err := json.Marshal(data)
	return base64.StdEncoding.EncodeToString(box.Seal(nil, nil, text, nil)), err
}

func unseal(box cipher.AEAD, sealed string, data any) error {
	raw, err := base64.StdEncoding.DecodeString(sealed)
	if err != nil {
		return err
	}
	text, err := box.Open(nil, nil, raw, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, data)
}

// The first line of an attempt's file. After the first, each line is a sealed hold.Done.
const (
	begunLine   = "begun 1\n"
	appliedLine = "applied 1\n"
)

// ErrApplied refuses a plan that has been carried out.
var ErrApplied = errors.New("this plan has been applied already: make a new one")

// An Attempt is one go at applying a plan, and its hold.Progress. No other can run beside it.
type Attempt struct {
	// Resumes says that an earlier attempt has begun to change the hosts.
	Resumes bool

	file    *os.File
	box     cipher.AEAD
	earlier []hold.Done
}

// Attempt takes the lock of a plan. Close it when done.
func (s Store) Attempt(saved *Saved) (_ *Attempt, err error) {
	if !saved.Applied.IsZero() {
		return nil, ErrApplied
	}
	a := &Attempt{}
	a.box, err = s.cipher()
	if err == nil {
		a.file, err = os.OpenFile(filepath.Join(s.Dir, saved.ID), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("an apply cannot be kept track of; XDG_STATE_HOME can name another folder for that: %w", err)
	}
	if err := a.load(saved); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Attempt) load(saved *Saved) error {
	if errors.Is(unix.Flock(int(a.file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return errors.New("this plan is being applied by another process")
	}
	content, err := io.ReadAll(a.file)
	if err != nil {
		return err
	}
	content = content[:bytes.LastIndexByte(content, '\n')+1] // a kill may have cut the last line short
	records, begun := bytes.CutPrefix(content, []byte(begunLine))
	switch {
	case bytes.HasSuffix(content, []byte(appliedLine)):
		return ErrApplied
	case !begun && len(content) > 0:
		return fmt.Errorf("%s is damaged, or is of a later fixpoint", a.file.Name())
	case !begun && !saved.Started.IsZero():
		return errors.New("this plan was begun by another user or on another machine: finish it there, or make a new one")
	}
	a.Resumes = begun
	for line := range bytes.Lines(records) {
		var done hold.Done
		if err := unseal(a.box, string(bytes.TrimSpace(line)), &done); err != nil {
			return fmt.Errorf("%s is damaged: %w", a.file.Name(), err)
		}
		a.earlier = append(a.earlier, done)
	}
	return a.file.Truncate(int64(len(content)))
}

// Begin notes that the hosts are about to be changed.
func (a *Attempt) Begin() error {
	if a.Resumes {
		return nil
	}
	_, err := a.file.WriteString(begunLine)
	return cmp.Or(err, a.file.Sync())
}

// Earlier implements hold.Progress.
func (a *Attempt) Earlier() []hold.Done { return slices.Clip(a.earlier) }

// Keep implements hold.Progress.
func (a *Attempt) Keep(done hold.Done) error {
	line, err := seal(a.box, done)
	if err == nil {
		_, err = a.file.WriteString(line + "\n")
	}
	return err
}

// Finish notes that the plan has been applied, and forgets the results.
func (a *Attempt) Finish() error {
	if _, err := a.file.WriteString(appliedLine); err != nil {
		return err
	}
	done := a.file.Name() + ".done"
	return cmp.Or(os.WriteFile(done, []byte(appliedLine), 0o600), os.Rename(done, a.file.Name()))
}

// Close releases the lock.
func (a *Attempt) Close() { a.file.Close() }
