package files

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/charset"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/lib/pytext"
)

var errUndecodable = errors.New("it is not text in the encoding")

// holds reports whether a file has what contains asks for. One that is not text is skipped.
func (s *search) holds(path string) (bool, error) {
	pattern, err := s.patterns.Compile(s.Contains, 0)
	if err != nil {
		return false, fmt.Errorf("contains: %w", err)
	}
	encoding, err := charset.Lookup(s.Encoding)
	if err != nil {
		return false, err
	}
	file, err := s.call.Open(path)
	if errors.Is(err, system.ErrUnknown) {
		return false, err
	} else if err != nil {
		s.call.Warn("Failed to read the file %s: %v", path, err)
		return false, nil
	}
	defer file.Close()
	scan := matchesLine
	if s.WholeFile {
		scan = matchesAnywhere
	}
	found, err := scan(encoding.Reader(file), encoding, pattern)
	if errors.Is(err, errUndecodable) {
		s.skip(path, fmt.Errorf("failed to read the file %s: %w %s", path, err, cmp.Or(s.Encoding, "utf-8")))
		return false, nil
	}
	return found, err
}

func matchesAnywhere(text io.Reader, encoding charset.Charset, pattern *pyre.Regexp) (bool, error) {
	data, err := io.ReadAll(text)
	if err != nil {
		return false, err
	}
	if !encoding.Valid(string(data)) {
		return false, errUndecodable
	}
	return pattern.Contains(pytext.EvenLineEnds(string(data)))
}

// matchesLine reads on to the end of the block that has the first match. Python decodes a block at
// a time, so Ansible skips a file whose bad bytes come shortly after a match.
func matchesLine(text io.Reader, encoding charset.Charset, pattern *pyre.Regexp) (found bool, err error) {
	const block = 8192
	reader := bufio.NewReader(text)
	for read := 0; ; {
		line, _ := reader.ReadString('\n')
		if line == "" {
			return found, nil
		}
		if !encoding.Valid(line) {
			return false, errUndecodable
		}
		for part := range strings.Lines(pytext.EvenLineEnds(line)) { // a CR alone ends a line too
			if found {
				break
			}
			match, err := pattern.Match(part)
			if err != nil {
				return false, err
			}
			found = match != nil
		}
		if found && read%block+len(line) >= block {
			return true, nil
		}
		read += len(line)
	}
}
