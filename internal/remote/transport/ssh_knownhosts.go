package transport

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"

	"fixpoint/internal/remote/transport/sshconfig"
)

// The markers that a line of known_hosts may start with.
const (
	markAuthority = "@cert-authority"
	markRevoked   = "@revoked"
)

// A knownKey is a line of known_hosts. x/crypto's reader is not used, since it matches ports and
// capitals otherwise than ssh, and gives up on a whole file for one damaged line.
type knownKey struct {
	marker string
	hosts  string // patterns, or one hashed name
	key    ssh.PublicKey
	file   string
	line   int
}

// knownFiles reads known_hosts files, again whenever they have changed.
type knownFiles struct {
	mu    sync.Mutex
	files map[string]knownFile
}

type knownFile struct {
	stamp string
	keys  []knownKey
}

// lookup returns the lines that concern a name.
func (f *knownFiles) lookup(paths []string, name string) []knownKey {
	var found []knownKey
	for _, path := range paths {
		for _, known := range f.read(path) {
			if known.concerns(name) {
				found = append(found, known)
			}
		}
	}
	return found
}

// read takes a file that cannot be read for an empty one, as ssh does.
func (f *knownFiles) read(path string) []knownKey {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return nil
	}
	stamp := fmt.Sprint(info.Size(), info.ModTime())
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.files == nil {
		f.files = map[string]knownFile{}
	}
	if f.files[path].stamp != stamp {
		content, _ := os.ReadFile(path)
		f.files[path] = knownFile{stamp, parseKnownHosts(path, string(content))}
	}
	return f.files[path].keys
}

func parseKnownHosts(path, content string) []knownKey {
	var keys []knownKey
	for i, line := range strings.Split(strings.TrimPrefix(content, "\ufeff"), "\n") {
		known, fields := knownKey{file: path, line: i + 1}, strings.Fields(line)
		if len(fields) > 0 && strings.HasPrefix(fields[0], "@") {
			known.marker = fields[0]
			fields = fields[1:]
		}
		if len(fields) < 3 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		blob, err := base64.StdEncoding.DecodeString(fields[2])
		if err != nil {
			continue
		}
		known.hosts = fields[0]
		known.key, err = ssh.ParsePublicKey(blob)
		if err == nil && known.key.Type() == keyTypeOf(fields[1]) {
			keys = append(keys, known)
		}
	}
	return keys
}

// keyTypeOf returns the type of the key that signs by an algorithm.
func keyTypeOf(algorithm string) string {
	if strings.HasPrefix(algorithm, "rsa-sha2-") {
		return ssh.KeyAlgoRSA
	}
	return strings.TrimSuffix(algorithm, certificateSuffix)
}

func (k knownKey) concerns(name string) bool {
	hashed, isHashed := strings.CutPrefix(k.hosts, "|1|")
	if !isHashed {
		return sshconfig.MatchesHost(k.hosts, name)
	}
	encodedSalt, sum, _ := strings.Cut(hashed, "|")
	salt, _ := base64.StdEncoding.DecodeString(encodedSalt) // a damaged one matches nothing
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil)) == sum
}
