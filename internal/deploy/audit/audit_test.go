package audit_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"fixpoint/internal/deploy/audit"
)

func TestChain(t *testing.T) {
	key, previous := []byte("key"), ""
	var lines []string
	for _, actor := range []string{"ann", `","hash":"x`, "cy"} {
		previous, _ = audit.Seal(audit.Record{Actor: actor}, previous, key)
		lines = append(lines, previous)
	}
	if last, err := audit.Verify(lines, key); err != nil || !strings.HasSuffix(previous, last+`"}`) {
		t.Fatal(last, err)
	}
	for name, broken := range map[string][]string{
		"changed": {strings.Replace(lines[0], "ann", "bob", 1)}, "removed": {lines[0], lines[2]}, "beheaded": lines[1:], "cut": {`{"a":1,"hash":"}`},
	} {
		if _, err := audit.Verify(broken, key); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
	if _, err := audit.Verify(lines, nil); err == nil {
		t.Error("accepted without its key")
	}
}

func TestHashIsOfTheLineWithoutIt(t *testing.T) {
	const body = `{"time":"0001-01-01T00:00:00Z","actor":"ann","action":"","outcome":"","prev_hash":""}`
	if line, _ := audit.Seal(audit.Record{Actor: "ann"}, "", nil); line != fmt.Sprintf(`%s,"hash":"%x"}`, body[:len(body)-1], sha256.Sum256([]byte(body))) {
		t.Error(line)
	}
}
