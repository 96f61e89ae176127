package transport

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/lib/shlex"
)

// Become says how to act as another user. The zero value stays the login user.
type Become struct {
	Method   string // sudo, su, doas, dzdo or sudosu, also fully qualified
	User     string // by default root
	Password string
	Exe      string
	Flags    string
	Dir      string       // in which sudo is started
	Prompts  string       // more words for "password", one to a line
	Plugin   BecomePlugin // set where Method is not native
}

// A BecomePlugin builds the commands of a method that is not native. It must be comparable.
type BecomePlugin interface {
	Wrap(ctx context.Context, become Become, shell, command string) (Wrapped, error)
}

// Wrapped is a command as a plugin runs it.
type Wrapped struct {
	Line     string
	Prompt   string // for the password, if the plugin knows its words
	Terminal bool   // it cannot run without one
}

// IsNative reports whether the method needs no plugin.
func (b Become) IsNative() bool {
	return slices.Contains([]string{"sudo", "su", "doas", "dzdo", "sudosu"}, b.method())
}

func (b Become) method() string {
	for _, collection := range []string{"ansible.builtin.", "ansible.legacy.", "community.general."} {
		if name, ok := strings.CutPrefix(b.Method, collection); ok {
			return name
		}
	}
	return cmp.Or(b.Method, "sudo")
}

// Check reports a method that cannot be used.
func (b Become) Check() error {
	if b.Plugin != nil {
		return nil
	}
	_, err := b.wrap("", "", "")
	return err
}

// wrap returns a line that runs script in shell as the user. sudo asks for the password with prompt.
func (b Become) wrap(shell, script, prompt string) (string, error) {
	line := shlex.Join(shellCommand(shell, script))
	if b == (Become{}) {
		return line, nil
	}
	exe, user := cmp.Or(b.Exe, b.method()), shlex.Quote(cmp.Or(b.User, "root"))
	switch b.method() {
	case "sudo", "dzdo", "sudosu":
		flags := cmp.Or(b.Flags, "-H -S -n")
		words, err := shlex.Split(flags)
		if err != nil {
			return "", fmt.Errorf("become_flags: %w", err)
		}
		if slices.ContainsFunc(words, startsShell) {
			line = shlex.Join(shellCommand(shell, withoutDollars(script)))
		}
		if b.Password != "" {
			flags = shlex.Join(interactive(words)) + " -p " + shlex.Quote(prompt)
		}
		if b.method() == "sudosu" {
			return fmt.Sprintf("%s %s su -l %s -c %s", cmp.Or(b.Exe, "sudo"), flags, user, shlex.Quote(line)), nil
		}
		if b.Dir != "" {
			exe = "cd " + shlex.Quote(b.Dir) + " && " + exe
		}
		return fmt.Sprintf("%s %s -u %s %s", exe, flags, user, line), nil
	case "su":
		return fmt.Sprintf("%s %s %s -c %s", exe, b.Flags, user, shlex.Quote(line)), nil
	case "doas":
		if b.Password == "" {
			exe += " -n"
		}
		return fmt.Sprintf("%s %s -u %s %s", exe, b.Flags, user, line), nil
	}
	return "", fmt.Errorf("become method %q is not supported: it is not built in, and no plugin of that name was found", b.Method)
}

// shellCommand returns the words that run script in a shell, which may come with flags, as /bin/bash -l does.
func shellCommand(shell, script string) []string { return append(strings.Fields(shell), "-c", script) }

// ReadsProfile reports whether the command passes through the user's login shell, as with
// `sudo -i` and `su -`.
func (b Become) ReadsProfile() bool {
	return b.method() == "sudosu" || slices.ContainsFunc(strings.Fields(b.Exe+" "+b.Flags), func(word string) bool {
		short := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, "il")
		return short || word == "-" || word == "--login"
	})
}

// KeepsEnvironment reports whether the command may get the login's variables, as it does without sudo or with `sudo -E`.
func (b Become) KeepsEnvironment() bool {
	return b == Become{} || b.method() != "sudo" || strings.Contains(b.Flags, "E") || strings.Contains(b.Flags, "--preserve-env")
}

// ExpandsVariables reports whether sudo has the user's shell expand each $NAME in the command.
func (b Become) ExpandsVariables() bool {
	return b.method() == "sudo" && slices.ContainsFunc(strings.Fields(b.Flags), startsShell)
}

// startsShell reports whether a flag makes sudo pass the command through the user's shell.
func startsShell(flag string) bool {
	if strings.HasPrefix(flag, "--") {
		return flag == "--login" || flag == "--shell"
	}
	return strings.HasPrefix(flag, "-") && strings.ContainsAny(flag, "is")
}

// withoutDollars rewrites a script for that shell, from which sudo protects neither $ nor a newline.
func withoutDollars(script string) string {
	octal := strings.NewReplacer("$", `\044`, "\n", `\012`, `\`, `\134`, "%", `\045`, "'", `\047`, "`", `\140`, `"`, `\042`)
	return "eval \"`printf '" + octal.Replace(script) + "'`\""
}

// interactive drops sudo's flag that forbids asking for a password.
func interactive(flags []string) []string {
	for i, flag := range flags {
		if strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") {
			flags[i] = strings.Replace(flag, "n", "", 1)
		}
	}
	return slices.DeleteFunc(flags, func(flag string) bool { return flag == "-" || flag == "--non-interactive" })
}

// needsTerminal reports whether the method reads its password only from a terminal.
func (b Become) needsTerminal() bool {
	return b.Password != "" && !slices.Contains([]string{"sudo", "dzdo", "sudosu"}, b.method())
}

// asks reports whether the unfinished last line of an output is a request for the password.
func (b Become) asks(line, prompt string) bool {
	switch {
	case b == (Become{}):
		return false
	case strings.Contains(line, prompt):
		return true
	}
	line = strings.ToLower(strings.TrimRight(line, " "))
	if !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "：") {
		return false
	}
	// su and doas word their own prompt, in the host's language, and so may PAM under sudo.
	words := []string{
		"password", "passwort", "mot de passe", "contraseña", "contrasenya", "senha", "palavra-passe", "wachtwoord",
		"lösenord", "passord", "adgangskode", "salasana", "hasło", "heslo", "geslo", "lozinka", "jelszó", "parol",
		"пароль", "парола", "лозинка", "κωδικός", "密码", "密碼", "口令", "パスワード", "암호", "mật khẩu", "sandi", "ססמה",
	}
	if b.Prompts != "" {
		words = append(words, strings.Split(strings.ToLower(b.Prompts), "\n")...)
	}
	return containsAny(line, words...)
}

func (b Become) missingPassword() error {
	return missingError{fmt.Errorf("Missing %s password", b.method())} //nolint:staticcheck // Ansible's words
}

func (b Become) incorrectPassword() error {
	return refusedError{fmt.Errorf("Incorrect %s password", b.method())} //nolint:staticcheck // Ansible's words
}

// wantsTerminal reports whether an attempt without a terminal failed for that reason.
func wantsTerminal(said string) bool {
	return containsAny(said, "must have a tty", "no tty present", "a terminal is required",
		"must be run from a terminal", "a tty is required")
}

// wantsPassword reports whether an attempt without a password failed for that reason.
func wantsPassword(said string) bool {
	return containsAny(said, "password is required", "authentication required", "authentication is required", "authorization required")
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
