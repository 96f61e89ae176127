package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/lib/wholefile"
	"fixpoint/internal/load/vault"
	"fixpoint/internal/report"
)

// A vaultRun is one use of the vault command.
type vaultRun struct {
	*app
	vaultFlags
	ctx                  context.Context
	ring                 vault.Keyring
	encryptID, output    string
	newID, newFile       string
	names                []string
	stdinName            string
	prompt, showInput    bool
	skipTerminalQuestion bool
}

func (a *app) vaultCommand() *cobra.Command {
	v := &vaultRun{app: a}
	command := onlySubcommands(&cobra.Command{Use: "vault", Short: "Encrypt and decrypt files and values, as ansible-vault does",
		Example: "  fixpoint vault encrypt group_vars/all/secrets.yml\n  fixpoint vault encrypt_string --prompt --name db_password"})
	v.add(command.PersistentFlags(), a.config)
	add := func(use, summary string, args cobra.PositionalArgs, run func([]string) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: summary, Args: args}
		encrypts := sub.Name() == "create" || strings.HasPrefix(sub.Name(), "encrypt")
		sub.RunE = func(sub *cobra.Command, args []string) (err error) {
			sources := v.sources(a.config)
			if len(sources) == 0 {
				sources = []string{"prompt"}
			}
			v.ctx = sub.Context()
			v.ring, err = a.keyring(v.ctx, sources, encrypts)
			if err != nil {
				return err
			}
			a.warn(a.config.Warnings...)
			return run(args)
		}
		if sub.Name() != "view" && sub.Name() != "decrypt" {
			sub.Flags().StringVar(&v.encryptID, "encrypt-vault-id", a.config.Text("DEFAULT_VAULT_ENCRYPT_IDENTITY"), "the `ID` to encrypt with, where there are several")
		}
		if strings.Contains(sub.Name(), "crypt") {
			sub.Flags().StringVar(&v.output, "output", "", "write to this `FILE`; - is standard output")
		}
		command.AddCommand(sub)
		return sub
	}
	add("create FILE", "Write a new encrypted file in the editor", arguments(1, 1), v.create).
		Flags().BoolVar(&v.skipTerminalQuestion, "skip-tty-check", false, "open the editor even without a terminal")
	add("edit FILE...", "Change encrypted files in the editor", arguments(1, -1), func(files []string) error { return v.convert(files, "", v.edit) })
	add("view FILE...", "Print encrypted files", arguments(1, -1), func(files []string) error {
		v.output = "-"
		return v.convert(files, "", v.decrypt)
	})
	add("encrypt [FILE...]", "Encrypt files", nil, func(files []string) error { return v.convert(files, "Encryption successful", v.encrypt) })
	add("decrypt [FILE...]", "Decrypt files", nil, func(files []string) error { return v.convert(files, "Decryption successful", v.decrypt) })
	rekey := add("rekey FILE...", "Give files a new password", arguments(1, -1), v.rekey)
	flags := rekey.Flags()
	flags.StringVar(&v.newID, "new-vault-id", "", "the new identity")
	flags.StringVar(&v.newFile, "new-vault-password-file", "", "a `FILE` or script that gives the new password")
	rekey.MarkFlagsMutuallyExclusive("new-vault-id", "new-vault-password-file")
	flags = add("encrypt_string [TEXT...]", "Encrypt values for use in YAML", nil, v.encryptStrings).Flags()
	flags.StringArrayVarP(&v.names, "name", "n", nil, "the variable's `NAME`")
	flags.StringVar(&v.stdinName, "stdin-name", "", "the `NAME` of the value on standard input")
	flags.BoolVarP(&v.prompt, "prompt", "p", false, "ask for the value")
	flags.BoolVar(&v.showInput, "show-input", false, "with --prompt, show what is typed")
	return command
}

// convert passes each file through a change. Nothing is written unless all of them pass.
func (v *vaultRun) convert(files []string, success string, change func(name string, data []byte) ([]byte, error)) error {
	if len(files) == 0 {
		files = []string{"-"}
	} else if len(files) > 1 && v.output != "" && success != "" {
		return optionsError("at most one input file may be used with --output")
	}
	results := make([][]byte, len(files))
	for i, file := range files {
		data, err := v.read(file)
		if err == nil {
			results[i], err = change(file, data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	for i, file := range files {
		if err := v.write(cmp.Or(v.output, file), results[i]); err != nil {
			return err
		}
	}
	v.succeed(success)
	return nil
}

func (v *vaultRun) succeed(message string) {
	if message != "" && v.screen.Columns > 0 {
		v.screen.Complain(report.Plain, message)
	}
}

func (v *vaultRun) read(file string) ([]byte, error) {
	if file == "-" {
		return io.ReadAll(v.call.In)
	}
	return os.ReadFile(v.config.Abs(file))
}

// write goes past the screen, so that no secret reaches the log file.
func (v *vaultRun) write(file string, data []byte) error {
	if file == "-" {
		_, err := v.out.Write(data)
		return err
	}
	return wholefile.Write(v.config.Abs(file), data, 0o600)
}

func (v *vaultRun) secretToEncrypt() (vault.Secret, error) {
	var ids []string
	for _, secret := range v.ring.Secrets {
		onlyChoice := v.encryptID == "" && len(v.ring.Secrets) == 1
		if secret.ID == v.encryptID || onlyChoice {
			return secret, nil
		}
		ids = append(ids, secret.ID)
	}
	if v.encryptID != "" {
		return vault.Secret{}, fmt.Errorf("there is no vault id %s to encrypt with, only %s", v.encryptID, strings.Join(ids, ","))
	}
	return vault.Secret{}, optionsError("the vault ids %s are available to encrypt: choose one with --encrypt-vault-id", strings.Join(ids, ","))
}

func (v *vaultRun) seal(plain []byte, secret vault.Secret) ([]byte, error) {
	return vault.Encrypt(plain, secret.Password, secret.ID, []byte(v.config.Text("VAULT_ENCRYPT_SALT")))
}

func (v *vaultRun) encrypt(_ string, plain []byte) ([]byte, error) {
	if vault.IsVault(plain) {
		return nil, errors.New("input is already encrypted")
	}
	secret, err := v.secretToEncrypt()
	if err != nil {
		return nil, err
	}
	return v.seal(plain, secret)
}

func (v *vaultRun) decrypt(_ string, sealed []byte) ([]byte, error) {
	plain, _, err := v.ring.Open(sealed)
	return plain, err
}

func (v *vaultRun) rekey(files []string) error {
	ring, err := v.keyring(v.ctx, []string{cmp.Or(v.newID, v.newFile, "prompt")}, true)
	if err != nil {
		return err
	}
	return v.convert(files, "Rekey successful", func(name string, sealed []byte) ([]byte, error) {
		plain, err := v.decrypt(name, sealed)
		if err != nil {
			return nil, err
		}
		return v.seal(plain, ring.Secrets[0])
	})
}

func (v *vaultRun) create(files []string) error {
	if _, err := os.Lstat(v.config.Abs(files[0])); err == nil {
		return fmt.Errorf("%s exists: use edit instead", files[0])
	} else if v.screen.Columns == 0 && !v.skipTerminalQuestion {
		return optionsError("not a terminal, so the editor cannot be opened")
	}
	secret, err := v.secretToEncrypt()
	if err != nil {
		return err
	}
	plain, err := v.inEditor(files[0], nil)
	if err != nil {
		return err
	}
	sealed, err := v.seal(plain, secret)
	err = errors.Join(err, os.MkdirAll(filepath.Dir(v.config.Abs(files[0])), 0o777))
	if err != nil {
		return err
	}
	return v.write(files[0], sealed)
}

func (v *vaultRun) edit(name string, sealed []byte) ([]byte, error) {
	plain, secret, err := v.ring.Open(sealed)
	secret.ID = vault.IDOf(sealed)
	if err == nil && v.encryptID != "" {
		secret, err = v.secretToEncrypt()
	}
	if err != nil {
		return nil, err
	}
	edited, err := v.inEditor(name, plain)
	unchanged := bytes.Equal(edited, plain) && v.encryptID == ""
	if err != nil || unchanged {
		return sealed, err
	}
	return v.seal(edited, secret)
}

// inEditor lets the user change text in a private folder, which also catches the editor's backups.
func (v *vaultRun) inEditor(name string, text []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "fixpoint-vault-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, filepath.Base(name))
	words, err := shlex.Split(v.config.Text("EDITOR"))
	err = errors.Join(err, os.WriteFile(path, text, 0o600))
	if err != nil || len(words) == 0 {
		return nil, cmp.Or(err, errors.New("EDITOR is empty"))
	}
	editor := exec.Command(words[0], append(words[1:], path)...)
	v.prepareInteractive(editor)
	editor.Stdout = v.call.Out
	if err := editor.Run(); err != nil {
		return nil, fmt.Errorf("the editor failed, so nothing was changed: %w", err)
	}
	return os.ReadFile(path)
}

func (v *vaultRun) encryptStrings(texts []string) error {
	names := slices.Concat(v.names, make([]string, len(texts)+1))
	if v.prompt || len(texts) == 0 || texts[0] == "-" {
		text, err := v.askString()
		if err != nil {
			return err
		}
		texts, names[0] = []string{text}, cmp.Or(v.stdinName, names[0])
	}
	var out bytes.Buffer
	for i, text := range texts {
		if text == "" {
			return optionsError("the text is empty, so it is not encrypted")
		}
		sealed, err := v.encrypt("", []byte(text))
		if err != nil {
			return err
		}
		if names[i] != "" {
			out.WriteString(names[i] + ": ")
		}
		out.WriteString("!vault |\n")
		for line := range bytes.Lines(sealed) {
			out.WriteString(strings.Repeat(" ", 10) + string(line))
		}
	}
	v.succeed("Encryption successful")
	return v.write(cmp.Or(v.output, "-"), out.Bytes())
}

func (v *vaultRun) askString() (string, error) {
	switch {
	case v.prompt && v.showInput:
		return terminal{v.call.In, v.call.Err}.Ask(v.ctx, "String to encrypt: ", true)
	case v.prompt:
		return v.askSecret(v.ctx, "String to encrypt (hidden): ")
	case v.userTerminal() != nil:
		v.screen.Complain(report.Plain, "Reading plaintext input from stdin. (ctrl-d to end input, twice if your content does not already have a newline)")
	}
	text, err := v.read("-")
	return string(text), err
}
