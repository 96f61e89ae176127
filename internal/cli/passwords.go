package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"fixpoint/internal/load/config"
	"fixpoint/internal/load/source"
	"fixpoint/internal/load/vault"
)

// vaultFlags say where vault passwords come from.
type vaultFlags struct {
	ids, files []string
	ask        bool
}

func (f *vaultFlags) add(flags *pflag.FlagSet, cfg *config.Config) {
	flags.StringArrayVar(&f.ids, "vault-id", nil, "a vault identity: `[LABEL@]FILE`, or LABEL@prompt")
	flags.StringArrayVar(&f.files, "vault-password-file", nil, "a `FILE` or script that gives a vault password")
	flags.BoolVarP(&f.ask, "ask-vault-password", "J", cfg.Bool("DEFAULT_ASK_VAULT_PASS"), "ask for a vault password")
	alias(flags, "vault-password-file", "vault-pass-file")
	alias(flags, "ask-vault-password", "ask-vault-pass")
}

// sources returns each identity as LABEL@SOURCE or SOURCE, those of the settings included.
func (f *vaultFlags) sources(cfg *config.Config) []string {
	sources := slices.Concat(cfg.List("DEFAULT_VAULT_IDENTITY_LIST"), f.ids, f.files)
	if file := cfg.Text("DEFAULT_VAULT_PASSWORD_FILE"); file != "" {
		sources = append(sources, file)
	}
	if f.ask {
		sources = append(sources, "prompt")
	}
	return sources
}

// keyring reads the passwords. A source that fails is a warning while another works.
func (a *app) keyring(ctx context.Context, sources []string, isNew bool) (vault.Keyring, error) {
	ring := vault.Keyring{MatchID: a.config.Bool("DEFAULT_VAULT_ID_MATCH")}
	var failures []error
	for _, identity := range sources {
		secret := vault.Secret{ID: a.config.Text("DEFAULT_VAULT_IDENTITY")}
		label, from, labelled := config.SplitVaultID(identity)
		if labelled {
			secret.ID = label
		}
		var err error
		if from == "prompt" {
			secret.Password, err = a.askVaultPassword(ctx, secret.ID, isNew)
		} else {
			secret.Password, err = ring.ReadPassword(a.config.Abs(from), secret.ID, a.prepareInteractive)
		}
		if err != nil {
			failures = append(failures, err)
		} else {
			ring.Secrets = append(ring.Secrets, secret)
		}
	}
	if len(ring.Secrets) == 0 {
		return ring, errors.Join(failures...)
	}
	for _, failure := range failures {
		a.config.Warnings = append(a.config.Warnings, failure.Error())
	}
	return ring, nil
}

func (a *app) askVaultPassword(ctx context.Context, id string, isNew bool) (string, error) {
	what := "Vault password"
	if isNew {
		what = "New Vault password"
	}
	if id != vault.DefaultID {
		what += " (" + id + ")"
	}
	password, err := a.askSecret(ctx, what+": ")
	password = strings.TrimSpace(password)
	if err == nil && password == "" {
		return "", errors.New("the vault password is empty")
	}
	if err == nil && isNew {
		var again string
		again, err = a.askSecret(ctx, "Confirm "+what+": ")
		if err == nil && strings.TrimSpace(again) != password {
			err = errors.New("passwords do not match")
		}
	}
	return password, err
}

func (a *app) password(ctx context.Context, ask bool, prompt, file string) (string, error) {
	switch {
	case ask:
		return a.askSecret(ctx, prompt)
	case file == "":
		return "", nil
	case file == "-":
		text, err := io.ReadAll(a.call.In)
		return strings.Trim(string(text), "\r\n"), err
	}
	password, err := vault.Keyring{}.ReadPassword(a.config.Abs(file), "", a.prepareInteractive)
	return strings.TrimRight(source.Text([]byte(password)), "\n"), err
}
