package wire

import (
	"crypto/sha256"
	"slices"
)

// A Fingerprint is the same for two requests that ask the same of a host.
type Fingerprint [sha256.Size]byte

// Fingerprint leaves out when a request is to run, whether its changes are kept, and which Python the
// host has. It reports false if the request has content that it does not describe.
func (r Request) Fingerprint() (Fingerprint, bool) {
	r.After, r.Early, r.Forget = false, 0, false
	r.Python, r.Pythons, r.ReportPython = "", nil, false
	if slices.ContainsFunc(r.Files, func(f File) bool { return f.Open != nil && f.SHA1 == "" }) {
		return Fingerprint{}, false
	}
	encoded, err := Marshal(&r)
	return sha256.Sum256(encoded), err == nil
}
