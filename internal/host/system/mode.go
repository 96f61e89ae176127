package system

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
)

const (
	setUID = 0o4000
	setGID = 0o2000
	sticky = 0o1000
)

// ParseMode returns the permissions that mode, a number or octal or symbolic text, gives to a
// file that now has current.
func ParseMode(mode value.Value, current uint32, isDir bool) (uint32, error) {
	number, ok := mode.(int)
	text := value.Str(mode)
	if !ok {
		octal, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(text), "0o"), 8, 64)
		number = int(octal)
		ok = err == nil
	}
	if ok {
		if number < 0 || number > 0o7777 {
			return 0, errors.New("invalid mode supplied, only permission info is allowed")
		}
		return uint32(number), nil
	}
	for clause := range strings.SplitSeq(text, ",") {
		current, ok = applyClause(clause, current, isDir)
		if !ok {
			return 0, fmt.Errorf("mode must be in octal or symbolic form, not %q", text)
		}
	}
	return current, nil
}

// applyClause applies one clause of chmod's, such as go=rX or u+w-x.
func applyClause(clause string, mode uint32, isDir bool) (uint32, bool) {
	rest := strings.TrimLeft(clause, "ugoa")
	var who, masked uint32
	for _, c := range clause[:len(clause)-len(rest)] {
		who |= [...]uint32{setUID | 0o700, setGID | 0o070, sticky | 0o007, 0o7777}[strings.IndexRune("ugoa", c)]
	}
	if who == 0 {
		who = 0o7777
		masked = processUmask()
	}
	for rest != "" {
		operator := rest[0]
		after := strings.TrimLeft(rest[1:], "rwxXstugo")
		var bits uint32
		for _, c := range rest[1 : len(rest)-len(after)] {
			switch c {
			case 'r', 'w', 'x':
				bits |= 0o444 >> strings.IndexRune("rwx", c) &^ masked
			case 'X':
				if isDir || mode&0o111 != 0 {
					bits |= 0o111
				}
			case 's':
				bits |= setUID | setGID
			case 't':
				bits |= sticky
			default:
				bits |= (mode >> (3 * strings.IndexRune("ogu", c)) & 7) * 0o111
			}
		}
		switch operator {
		case '+':
			mode |= bits & who
		case '-':
			mode &^= bits & who
		case '=':
			mode = mode&^who | bits&who
		default:
			return 0, false
		}
		rest = after
	}
	return mode, true
}

// ParseUmask returns a umask, given as octal text, in the form that a Command takes.
func ParseUmask(umask value.Value) (string, error) {
	if umask == nil || umask == "" {
		return "", nil
	}
	text, _ := umask.(string)
	bits, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 9)
	if err != nil {
		return "", fmt.Errorf("umask must be quoted octal, such as '0022', and is %s", value.Repr(umask))
	}
	return fmt.Sprintf("%04o", bits), nil
}
