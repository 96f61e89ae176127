// Package pgp takes OpenPGP keyrings apart (RFC 9580), so that keys can be listed, added and
// removed on hosts without gpg. It verifies no signatures.
package pgp

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	begin = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	end   = "-----END PGP PUBLIC KEY BLOCK-----"

	tagKey    = 6
	tagSubkey = 14
)

var errMalformed = errors.New("this is not an OpenPGP public key")

// A Key is a public key with all that belongs to it.
type Key struct {
	Fingerprints []string // in capitals: its own, then those of its subkeys
	Packets      []byte
}

// ID returns the long id that goes with a fingerprint.
func ID(fingerprint string) string {
	if len(fingerprint) == 2*sha256.Size {
		return fingerprint[:16]
	}
	return fingerprint[max(0, len(fingerprint)-16):]
}

// NormalID returns an id or fingerprint as people write it in the form that Has takes, or "".
func NormalID(text string) string {
	id := strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(text, " ", "")), "0X")
	rightLength := len(id) == 8 || len(id) >= 16
	if strings.Trim(id, "0123456789ABCDEF") != "" || !rightLength {
		return ""
	}
	return id
}

// Has reports whether the key or one of its subkeys has this fingerprint, or long or short id.
func (k Key) Has(id string) bool {
	return id != "" && slices.ContainsFunc(k.Fingerprints, func(f string) bool {
		return strings.HasSuffix(f, id) || strings.HasSuffix(ID(f), id)
	})
}

// IsArmored reports whether data is keys in their text form.
func IsArmored(data []byte) bool { return bytes.Contains(data, []byte(begin)) }

// Parse reads a keyring, armored or binary.
func Parse(data []byte) (keys []Key, err error) {
	if IsArmored(data) {
		data, err = dearmor(string(data))
		if err != nil {
			return nil, errMalformed
		}
	}
	for len(data) > 0 {
		tag, start, size := header(data)
		precedesKey := tag != tagKey && keys == nil
		if start == 0 || size < 0 || size > len(data)-start || precedesKey {
			return nil, errMalformed
		}
		if tag == tagKey {
			keys = append(keys, Key{})
		}
		key := &keys[len(keys)-1]
		if tag == tagKey || tag == tagSubkey {
			key.Fingerprints = append(key.Fingerprints, fingerprint(data[start:start+size]))
		}
		key.Packets = append(key.Packets, data[:start+size]...)
		data = data[start+size:]
	}
	return keys, nil
}

// header returns a packet's tag, and the start and size of its body. The start is 0 for no packet.
func header(data []byte) (tag byte, start, size int) {
	var h [6]byte
	copy(h[:], data)
	switch modern := h[0]&0x40 != 0; {
	case h[0]&0x80 == 0:
	case modern && h[1] < 192:
		return h[0] & 63, 2, int(h[1])
	case modern && h[1] < 224:
		return h[0] & 63, 3, (int(h[1])-192)<<8 + int(h[2]) + 192
	case modern && h[1] == 255:
		return h[0] & 63, 6, int(binary.BigEndian.Uint32(h[2:]))
	case !modern && h[0]&3 < 3:
		width := 1 << (h[0] & 3)
		return h[0] >> 2 & 15, 1 + width, int(binary.BigEndian.Uint32(h[1:]) >> (32 - 8*width))
	}
	return 0, 0, 0
}

func fingerprint(body []byte) string {
	if len(body) > 0 && body[0] >= 5 {
		prefix := binary.BigEndian.AppendUint32([]byte{0x95 + body[0]}, uint32(len(body)))
		return fmt.Sprintf("%X", sha256.Sum256(append(prefix, body...)))
	}
	return fmt.Sprintf("%X", sha1.Sum(append(binary.BigEndian.AppendUint16([]byte{0x99}, uint16(len(body))), body...)))
}

func dearmor(text string) (data []byte, err error) {
	for _, block := range strings.Split(text, begin)[1:] {
		block, _, _ = strings.Cut(block, end)
		var encoded strings.Builder
		for line := range strings.Lines(block) {
			line = strings.TrimSpace(line)
			if isChecksum := len(line) == 5 && line[0] == '='; !isChecksum && !strings.Contains(line, ":") {
				encoded.WriteString(line)
			}
		}
		data, err = base64.StdEncoding.AppendDecode(data, []byte(encoded.String()))
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// Join returns keys as one binary keyring.
func Join(keys []Key) (data []byte) {
	for _, key := range keys {
		data = append(data, key.Packets...)
	}
	return data
}

// Armor returns the text form of a binary keyring.
func Armor(data []byte) []byte {
	crc := uint32(0xB704CE)
	for _, b := range data {
		crc ^= uint32(b) << 16
		for range 8 {
			crc <<= 1
			if crc&0x1000000 != 0 {
				crc ^= 0x1864CFB
			}
		}
	}
	text := []byte(begin + "\n\n")
	for line := range slices.Chunk(data, 48) {
		text = append(base64.StdEncoding.AppendEncode(text, line), '\n')
	}
	return fmt.Appendf(text, "=%s\n%s\n", base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, crc)[1:]), end)
}
