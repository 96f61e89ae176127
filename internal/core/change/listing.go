package change

import (
	"crypto/sha256"
	"encoding/binary"
)

// A Listing has digests of all that lies in a folder, in any order: one of the names and types, and
// one of what the files hold. They are apart so that a log which keeps growing leaves the first of use.
type Listing struct{ Names, Content uint64 }

// Add takes in one entry, by its path within the folder. content is whatever tells its versions apart.
func (l *Listing) Add(name string, kind FileType, content string) {
	digest := func(text string) uint64 {
		sum := sha256.Sum256([]byte(name + "\x00" + text))
		return binary.BigEndian.Uint64(sum[:])
	}
	l.Names += digest(string(kind))
	l.Content += digest(content)
}
