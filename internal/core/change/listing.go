package change

import (
	"crypto/sha256"
	"encoding/binary"
)

// A Listing is a digest of the names and types of all that lies in a folder, in any order.
type Listing uint64

// Add takes in one entry, by its path within the folder.
func (l *Listing) Add(name string, kind FileType) {
	sum := sha256.Sum256([]byte(name + "\x00" + string(kind)))
	*l += Listing(binary.BigEndian.Uint64(sum[:]))
}
