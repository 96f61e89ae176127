// Package vault reads and writes Ansible Vault's formats 1.1 and 1.2.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Magic opens every vault.
const Magic = "$ANSIBLE_VAULT"

// byteOrderMark is what some editors put before it.
const byteOrderMark = "\uFEFF"

// HeadSize is how much of a file IsVault needs.
const HeadSize = len(byteOrderMark + Magic)

// DefaultID is the id of a password that was given none. It is not written into a vault.
const DefaultID = "default"

// ErrWrongPassword means that the vault is sound, or seems so, but the password does not open it.
var ErrWrongPassword = errors.New("decryption failed: no vault password that was given opens it")

// IsVault reports whether data is encrypted.
func IsVault(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(data, []byte(byteOrderMark)), []byte(Magic))
}

// Encrypt returns the vault text for plain. An empty salt stands for a random one.
func Encrypt(plain []byte, password, id string, salt []byte) ([]byte, error) {
	if len(salt) == 0 {
		salt = make([]byte, 32)
		rand.Read(salt)
	}
	stream, macKey, err := derive(password, salt)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	sealed := slices.Concat(plain, bytes.Repeat([]byte{byte(padding)}, padding))
	stream.XORKeyStream(sealed, sealed)

	out := bytes.NewBufferString(Magic + ";1.1;AES256\n")
	if id != "" && id != DefaultID {
		out = bytes.NewBufferString(Magic + ";1.2;AES256;" + id + "\n")
	}
	body := fmt.Appendf(nil, "%x\n%x\n%x", salt, sign(macKey, sealed), sealed)
	for line := range slices.Chunk(hex.AppendEncode(nil, body), 80) {
		out.Write(line)
		out.WriteByte('\n')
	}
	return out.Bytes(), nil
}

// Decrypt opens a vault with one password.
func Decrypt(data []byte, password string) ([]byte, error) {
	sealed, err := parse(data)
	if err != nil {
		return nil, err
	}
	return sealed.open(password)
}

type envelope struct {
	id                    string
	salt, mac, ciphertext []byte
}

func parse(data []byte) (*envelope, error) {
	text := strings.TrimSpace(strings.TrimPrefix(string(data), byteOrderMark))
	header, body, _ := strings.Cut(strings.ReplaceAll(text, "\r", "\n"), "\n")
	fields := strings.Split(strings.TrimSpace(header), ";")
	if len(fields) < 3 || fields[0] != Magic {
		return nil, errors.New("input is not vault encrypted data")
	}
	if name := strings.TrimSpace(fields[2]); name != "AES256" {
		return nil, fmt.Errorf("the vault's cipher %q is not supported", name)
	}
	inner, err := hex.DecodeString(strings.Join(strings.Fields(body), ""))
	parts := bytes.Split(inner, []byte("\n"))
	if err != nil || len(parts) != 3 {
		return nil, errors.New("the vault's text is damaged")
	}
	for i, part := range parts {
		parts[i], err = hex.AppendDecode(nil, part)
		if err != nil {
			return nil, errors.New("the vault's text is damaged")
		}
	}
	sealed := &envelope{id: DefaultID, salt: parts[0], mac: parts[1], ciphertext: parts[2]}
	if len(fields) > 3 {
		sealed.id = strings.TrimSpace(fields[3])
	}
	return sealed, nil
}

func (e *envelope) open(password string) ([]byte, error) {
	stream, macKey, err := derive(password, e.salt)
	if err != nil {
		return nil, err
	}
	if !hmac.Equal(e.mac, sign(macKey, e.ciphertext)) {
		return nil, ErrWrongPassword
	}
	plain := make([]byte, len(e.ciphertext))
	stream.XORKeyStream(plain, e.ciphertext)
	if len(plain) == 0 || int(plain[len(plain)-1]) > min(len(plain), aes.BlockSize) {
		return nil, errors.New("the vault's padding is damaged")
	}
	return plain[:len(plain)-int(plain[len(plain)-1])], nil
}

func derive(password string, salt []byte) (stream cipher.Stream, macKey []byte, err error) {
	const rounds, keySize = 10000, 32
	keys, err := pbkdf2.Key(sha256.New, password, salt, rounds, 2*keySize+aes.BlockSize)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, nil, err
	}
	return cipher.NewCTR(block, keys[2*keySize:]), keys[keySize : 2*keySize], nil
}

func sign(key, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return mac.Sum(nil)
}

// IDOf returns the id in a vault's header.
func IDOf(data []byte) string {
	if sealed, err := parse(data); err == nil {
		return sealed.id
	}
	return DefaultID
}
