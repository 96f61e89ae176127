// Package secrets resolves references to secrets.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/load/config"
)

// CheckRef returns what is wrong with a reference. It does not repeat one, which could be a secret
// written by mistake.
func CheckRef(ref string) error {
	scheme, rest, _ := strings.Cut(ref, ":")
	switch {
	case (scheme == "env" || scheme == "file") && rest != "":
		return nil
	case scheme == "vault":
		_, err := parseVaultRef(rest)
		return err
	}
	return errNoRef
}

var errNoRef = errors.New("a reference is env:NAME, file:PATH or vault:PATH#FIELD")

// A Resolver reads secrets for one use, in which each path of Vault has one answer. It is not safe
// for concurrent use.
type Resolver struct {
	world   config.World
	vault   *Session
	owner   string
	answers map[string]*answer
}

// Resolve returns a secret's value. A file's final line break is not part of it.
func (r *Resolver) Resolve(ctx context.Context, ref string) (text string, err error) {
	if err := CheckRef(ref); err != nil {
		return "", err
	}
	switch scheme, rest, _ := strings.Cut(ref, ":"); scheme {
	case "env":
		text = r.world.Getenv(rest)
	case "file":
		var content []byte
		content, err = strict.ReadFile(r.world.Abs(rest))
		text = strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n")
	default:
		text, err = r.fromVault(ctx, rest)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", ref, err)
	} else if text == "" {
		return "", fmt.Errorf("%s is not set, or empty", ref)
	}
	return text, nil
}
