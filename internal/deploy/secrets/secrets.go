// Package secrets resolves references to secrets, and hides their values in text.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/vault/api"

	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/load/config"
)

// CheckRef returns what is wrong with a reference. It does not repeat one, which could be a secret
// written by mistake.
func CheckRef(ref string) error {
	scheme, rest, _ := strings.Cut(ref, ":")
	path, field, _ := strings.Cut(rest, "#")
	isLocal := scheme == "env" || scheme == "file"
	if isLocal && rest != "" {
		return nil
	}
	if scheme == "vault" && path != "" && field != "" {
		return nil
	}
	return errors.New("a reference is env:NAME, file:PATH or vault:PATH#FIELD")
}

// A Resolver reads secrets for one use. It is not safe for concurrent use.
type Resolver struct {
	config.World
	Vault Vault

	client *api.Client
}

// Resolve returns a secret's value. A file's final line break is not part of it.
func (r *Resolver) Resolve(ctx context.Context, ref string) (text string, err error) {
	if err := CheckRef(ref); err != nil {
		return "", err
	}
	switch scheme, rest, _ := strings.Cut(ref, ":"); scheme {
	case "env":
		text = r.Getenv(rest)
	case "file":
		var content []byte
		content, err = strict.ReadFile(r.Abs(rest))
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
