// Package audit makes and checks a chain of JSON lines, each of which holds the hash of the one before.
package audit

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A Record says who did what.
type Record struct {
	Time        time.Time `json:"time"`
	Actor       string    `json:"actor"`
	Action      string    `json:"action"`
	Outcome     string    `json:"outcome"`
	Deployment  string    `json:"deployment,omitempty"`
	Application string    `json:"application,omitempty"`
	Environment string    `json:"environment,omitempty"`
	Version     string    `json:"version,omitempty"`
	SHA256      string    `json:"sha256,omitempty"`
	Reason      string    `json:"reason,omitempty"`
	Comment     string    `json:"comment,omitempty"`
	PrevHash    string    `json:"prev_hash"`
}

const hashMember = `,"hash":"`

// Seal returns the line that follows previous, which is empty for the first. With a key, the hash is an HMAC.
func Seal(record Record, previous string, key []byte) (string, error) {
	_, record.PrevHash = split(previous)
	body, err := json.Marshal(record)
	if err != nil {
		return "", err
	}
	return string(body[:len(body)-1]) + hashMember + sum(string(body), key) + `"}`, nil
}

// split returns a line without its last member, and that member's value.
func split(line string) (body, hash string) {
	at := strings.LastIndex(line, hashMember)
	if at < 0 || !strings.HasSuffix(line[at+len(hashMember):], `"}`) {
		return line, ""
	}
	return line[:at] + "}", line[at+len(hashMember) : len(line)-2]
}

func sum(body string, key []byte) string {
	hash := sha256.New()
	if len(key) > 0 {
		hash = hmac.New(sha256.New, key)
	}
	hash.Write([]byte(body))
	return hex.EncodeToString(hash.Sum(nil))
}

// Verify checks a whole chain, and returns its last hash.
func Verify(lines []string, key []byte) (last string, err error) {
	for i, line := range lines {
		body, hash := split(line)
		var record Record
		if json.Unmarshal([]byte(body), &record) != nil || !hmac.Equal([]byte(hash), []byte(sum(body, key))) {
			return "", fmt.Errorf("audit record %d does not match its hash: it was changed, or made with another key", i+1)
		}
		if record.PrevHash != last {
			return "", fmt.Errorf("audit record %d does not follow the one before it: records were removed, added or moved", i+1)
		}
		last = hash
	}
	return last, nil
}
