// Package agentbin finds an agent executable for a host: one embedded by `make build`, else the
// running program if it is static, else one built from source.
package agentbin

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// An Agent is an executable for one architecture.
type Agent struct {
	Hash string
	Size int64 // unpacked
	// Gzip returns the executable, compressed.
	Gzip func() string
}

// Unpacked returns the executable, for a host that has no gzip.
func (a *Agent) Unpacked() (io.Reader, error) { return gzip.NewReader(strings.NewReader(a.Gzip())) }

// An UnsupportedError means that there is no agent for a host's platform.
type UnsupportedError struct{ Platform string }

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("fixpoint has no agent for %s (only for Linux on amd64 and arm64)", e.Platform)
}

// A Store supplies the agents of one run.
type Store struct {
	agents map[string]func() (*Agent, error)
}

// NewStore returns a store. A build from source gets environ, and tells warn if it is slow.
func NewStore(environ []string, warn func(string)) *Store {
	s := &Store{agents: map[string]func() (*Agent, error){}}
	for _, arch := range []string{"amd64", "arm64"} {
		s.agents[arch] = sync.OnceValues(func() (*Agent, error) {
			if packed := embedded()[arch]; packed != "" {
				return fromGzip(packed)
			}
			if self := Self(); self != "" && runtime.GOOS == "linux" && runtime.GOARCH == arch && static(self) {
				return fromFile(self)
			}
			return build(arch, environ, warn)
		})
	}
	return s
}

// For returns the agent for the platform that `uname -sm` prints.
func (s *Store) For(system, machine string) (*Agent, error) {
	var arch string
	switch machine {
	case "x86_64", "amd64":
		arch = "amd64"
	case "aarch64", "arm64":
		arch = "arm64"
	}
	if system != "Linux" || arch == "" {
		return nil, &UnsupportedError{Platform: system + " " + machine}
	}
	return s.agents[arch]()
}

// Embedded returns the agents that cost nothing to name.
func (s *Store) Embedded() []*Agent {
	var agents []*Agent
	for _, arch := range []string{"amd64", "arm64"} {
		if embedded()[arch] == "" {
			continue
		}
		if agent, err := s.agents[arch](); err == nil {
			agents = append(agents, agent)
		}
	}
	return agents
}

// Self is the path of the running program if that can act as an agent, which a test cannot.
func Self() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || !strings.HasSuffix(info.Path, "/cmd/fixpoint") {
		return ""
	}
	path, _ := os.Executable()
	return path
}

// fromGzip reads the hash from the name in the header, and the size from the trailer.
func fromGzip(packed string) (*Agent, error) {
	reader, err := gzip.NewReader(strings.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("the embedded agent: %w", err)
	}
	size := binary.LittleEndian.Uint32([]byte(packed[len(packed)-4:]))
	return &Agent{Hash: reader.Name, Size: int64(size), Gzip: func() string { return packed }}, nil
}

func fromFile(path string) (*Agent, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(content)
	return &Agent{Hash: hex.EncodeToString(sum[:12]), Size: int64(len(content)), Gzip: sync.OnceValue(func() string {
		var packed bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		_, _ = writer.Write(content) // a buffer takes everything
		writer.Close()
		return packed.String()
	})}, nil
}

func static(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}
