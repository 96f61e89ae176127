package system

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
)

// The letters of chattr in the order that lsattr prints them, and the bit of each.
const flagLetters = "suSDiadAcEjItTeCxFNPVm"

func flagBits() [len(flagLetters)]int {
	return [...]int{0, 1, 3, 16, 4, 5, 6, 7, 2, 11, 14, 12, 15, 17, 19, 23, 25, 30, 28, 29, 20, 10}
}

// Flags returns the letters that lsattr shows for a file or folder.
func (s *System) Flags(path string) string {
	const getFlags = 0x80086601
	state, _ := s.Lstat(path)
	pending := state.Flags != "" || state.IsPending()
	if pending && s.Simulated() {
		return state.Flags
	}
	bits, _ := inodeNumber(path, state, getFlags)
	var letters []byte
	for i, bit := range flagBits() {
		if bits&(1<<bit) != 0 {
			letters = append(letters, flagLetters[i])
		}
	}
	return string(letters)
}

// Generation returns the version that lsattr -v shows, if the file system has one.
func (s *System) Generation(path string) (int, bool) {
	const getVersion = 0x80087601
	state, _ := s.Lstat(path)
	return inodeNumber(path, state, getVersion)
}

func inodeNumber(path string, state change.FileState, request uint) (int, bool) {
	if !state.IsRegular() && !state.IsDir() {
		return 0, false
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, false
	}
	defer unix.Close(fd)
	number, err := unix.IoctlGetInt(fd, request)
	return int(uint32(number)), err == nil
}

func combineFlags(current, wanted string) string {
	return strings.Map(func(c rune) rune {
		has, named := strings.ContainsRune(current, c), strings.ContainsRune(wanted, c)
		switch {
		case strings.HasPrefix(wanted, "-"):
			named = has && !named
		case strings.HasPrefix(wanted, "+") || strings.ContainsRune("eEINV", c): // the file system's own
			named = has || named
		}
		if named {
			return c
		}
		return -1
	}, flagLetters)
}

func (s *System) applyFlags(path, before, after string) error {
	if before == after {
		return nil
	}
	var args []string
	for _, c := range flagLetters {
		if had, has := strings.ContainsRune(before, c), strings.ContainsRune(after, c); has && !had {
			args = append(args, "+"+string(c))
		} else if had && !has {
			args = append(args, "-"+string(c))
		}
	}
	if _, err := s.MustQuery(s.Tool("chattr", append(args, s.RealPath(path))...)); err != nil {
		return fmt.Errorf("chattr failed: %w", err)
	}
	return nil
}
