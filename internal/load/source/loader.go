package source

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/vault"
)

// maxFileSize bounds a playbook, variable file or inventory.
const maxFileSize = 512 << 20

// A Loader reads the project's own files, whose strings may be templates. It is safe for
// concurrent use, and reads each file once unless it changes.
type Loader struct {
	Keyring       vault.Keyring
	DuplicateKeys string // warn, error or ignore
	Warn          func(msg string, pos fault.Pos)
	Secrets       *secret.Set // if set, takes all that comes out of a vault

	mu        sync.Mutex
	files     map[string]loaded
	unindexed []value.Value
	written   map[string]bool
	vaults    map[string]bool
	opened    sync.Map // the paths of all files that have been read
}

type loaded struct {
	info fs.FileInfo
	data value.Value
}

// A SyntaxError is a file that was read but could not be parsed.
type SyntaxError struct{ Err error }

func (e *SyntaxError) Error() string { return e.Err.Error() }
func (e *SyntaxError) Unwrap() error { return e.Err }

// Load parses the YAML or JSON file at path, decrypting it if need be.
func (l *Loader) Load(path string) (value.Value, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	cached, ok := l.files[path]
	l.mu.Unlock()
	if ok && os.SameFile(info, cached.info) && info.ModTime().Equal(cached.info.ModTime()) && info.Size() == cached.info.Size() {
		return cached.data, nil
	}
	text, err := l.ReadText(path)
	if err != nil {
		return nil, err
	}
	data, err := l.Parse(text, path)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.files == nil {
		l.files = map[string]loaded{}
	}
	l.files[path] = loaded{info, data}
	if l.vaults[path] {
		l.Secrets.Add(secret.Texts(data)...)
	}
	return data, nil
}

// LoadVars is Load for a file that must hold variables. An empty one gives nil.
func (l *Loader) LoadVars(path string) (*value.Dict, error) {
	data, err := l.Load(path)
	vars, ok := data.(*value.Dict)
	if err == nil && !ok && value.Truth(data) {
		err = &SyntaxError{fault.At(fault.Pos{File: path, Line: 1}, "a file of variables must hold a mapping, not a %s", value.TypeName(data))}
	}
	return vars, err
}

// Parse reads the project's text. As in Ansible, what is valid JSON is read as JSON.
func (l *Loader) Parse(text, name string) (value.Value, error) {
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		if data, err := value.ParseJSON(text); err == nil {
			return l.Trust(data, fault.Pos{File: name}), nil
		}
	}
	data, err := (&composer{file: name, trusted: true, encrypted: l.encrypted, duplicate: l.duplicate}).one(text)
	if err != nil {
		return nil, &SyntaxError{err}
	}
	l.note(data)
	return data, nil
}

// Trust returns plain data as the project's own, written at pos.
func (l *Loader) Trust(data value.Value, pos fault.Pos) value.Value {
	data = l.trust(data, &value.Origin{Key: pos, Value: pos})
	l.note(data)
	return data
}

func (l *Loader) trust(data value.Value, origin *value.Origin) value.Value {
	switch data := data.(type) {
	case string:
		return value.Trusted(data, origin.Value)
	case value.Tuple:
		return l.trust(value.NewList(data...), origin)
	case *value.List:
		list := value.NewList()
		for _, item := range data.All() {
			list.AppendAt(l.trust(item, origin), origin.Value)
		}
		return list
	case *value.Dict:
		if text, ok := data.Lookup("__ansible_unsafe"); ok {
			return text
		}
		if data.Has("__ansible_vault") {
			return l.encrypted(data.Text("__ansible_vault"), origin.Value)
		}
		dict := value.NewDict()
		for key, v := range data.All() {
			dict.SetAt(key, l.trust(v, origin), origin)
		}
		return dict
	}
	return data
}

func (l *Loader) note(data value.Value) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unindexed = append(l.unindexed, data)
}

// Wrote reports whether text stands, as a whole key or value, in a file of the project. Only
// such text may be evaluated as an expression.
func (l *Loader) Wrote(text string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written == nil {
		l.written = map[string]bool{}
	}
	for _, data := range l.unindexed {
		walkText(data, func(text string) { l.written[text] = true })
	}
	l.unindexed = nil
	return l.written[text]
}

func walkText(data value.Value, visit func(string)) {
	switch data := data.(type) {
	case string:
		visit(data)
	case *value.List:
		for _, item := range data.All() {
			walkText(item, visit)
		}
	case *value.Dict:
		for key, v := range data.All() {
			walkText(key, visit)
			walkText(v, visit)
		}
	}
}

// IsVault reports whether the file at path, which has been read, is encrypted.
func (l *Loader) IsVault(path string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.vaults[path]
}

func (l *Loader) encrypted(ciphertext string, pos fault.Pos) value.Value {
	open := sync.OnceValues(func() (string, error) {
		plain, _, err := l.Keyring.Open([]byte(ciphertext))
		if err != nil {
			return "", fault.At(pos, "cannot decrypt this value: %w", err)
		}
		l.Secrets.Add(string(plain))
		return string(plain), nil
	})
	return &value.Encrypted{Ciphertext: ciphertext, Pos: pos, Open: open}
}

func (l *Loader) duplicate(key value.Value, pos fault.Pos) error {
	switch {
	case l.DuplicateKeys == "error":
		return fault.At(pos, "found duplicate mapping key %s", value.Repr(key))
	case l.DuplicateKeys != "ignore" && l.Warn != nil:
		l.Warn(fmt.Sprintf("Found duplicate mapping key %s. Using the last value only.", value.Repr(key)), pos)
	}
	return nil
}

// ReadText is ReadFile for a file that is to be parsed: see Text.
func (l *Loader) ReadText(path string) (string, error) {
	data, err := l.ReadFile(path)
	return Text(data), err
}

// ReadFile returns a file's content, decrypted if it is a vault.
func (l *Loader) ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	l.opened.LoadOrStore(path, true)
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fault.At(fault.Pos{File: path}, "the file is larger than %d MB", maxFileSize>>20)
	}
	if !vault.IsVault(data) {
		return data, nil
	}
	plain, _, err := l.Keyring.Open(data)
	if err != nil {
		return nil, fault.At(fault.Pos{File: path}, "%w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.vaults == nil {
		l.vaults = map[string]bool{}
	}
	if !l.vaults[path] {
		l.vaults[path] = true
		l.Secrets.Add(secret.Literals(string(plain))...) // it may be a template
	}
	return plain, nil
}

// Decrypt returns the plain content of the file at path if it is a vault, and else nil.
func (l *Loader) Decrypt(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	l.opened.LoadOrStore(path, true)
	head := make([]byte, vault.HeadSize)
	if _, err := io.ReadFull(file, head); err != nil || !vault.IsVault(head) {
		return nil, nil
	}
	return l.ReadFile(path)
}

// Opened returns the paths of the files that have been read, or looked into.
func (l *Loader) Opened() (paths []string) {
	for path := range l.opened.Range {
		paths = append(paths, path.(string))
	}
	return paths
}
