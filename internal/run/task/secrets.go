package task

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/resolve"
)

// These teach the run's registry what an item shows to be secret. Hiding it is package redact's job.

// learnFromArguments takes the arguments that the module marks no_log, and under the keyword no_log
// all that do more than name what the task works on.
func (it *item) learnFromArguments() {
	secrets := it.runner.project.Secrets
	if secrets == nil {
		return
	}
	spec := it.step.Module.Spec()
	secrets.Values().Add(spec.Secrets(it.Args)...)
	if !it.NoLog {
		return
	}
	definesVariables := it.step.Module.Sets() == action.HostVariables
	for name, v := range it.Args.Named() {
		option, _ := spec.Option(name)
		if text, _ := v.(string); path.IsAbs(text) {
			secrets.HidePlace(path.Clean(text))
			if name == "dest" { // it may be a folder that the task fills
				secrets.HidePlace(path.Clean(text) + "/")
			}
		}
		names := option.Type == argspec.Path || option.Choices != nil || isNaming(cmp.Or(option.Name, name))
		if definesVariables || !names {
			learnLines(secrets.Values(), v)
		}
	}
	for _, text := range it.env {
		secrets.Fetched().Add(text)
	}
}

// isNaming reports whether a key is one by which modules say what they work on. A plan shows that
// even of a no_log task, and hiding a word such as root everywhere would leave little to read.
func isNaming(key string) bool {
	switch key {
	case "name", "path", "dest", "src", "user", "owner", "group", "groups", "mode", "state", "section", "option", "home", "shell":
		return true
	}
	return false
}

// learnLines leaves out the short lines of a longer text, such as a script's "done".
func learnLines(secrets *secret.Set, v value.Value) {
	const shortestLine = 8
	for _, text := range secret.Texts(v) {
		text = strings.TrimSpace(text)
		for line := range strings.Lines(text) {
			if line == text || len(strings.TrimSpace(line)) >= shortestLine {
				secrets.Add(strings.TrimSpace(line))
			}
		}
	}
}

// learnFromReply takes what only the module could find out about its arguments.
func (it *item) learnFromReply(reply *wire.Reply) {
	secrets := it.runner.project.Secrets
	if secrets == nil {
		return
	}
	secrets.Values().Add(reply.Secrets...)
	for _, file := range reply.Files {
		secrets.HidePlace(file)
	}
	// A Python module's declaration is not known here, but its invocation shows what it has hidden.
	for name, shown := range reply.Result.Dict("invocation").Dict("module_args").Named() {
		if shown == secret.HiddenArgument {
			secrets.Values().Add(secret.Texts(it.Args.Get(name))...)
		}
	}
}

// learnFromResult takes what a no_log task has read for later ones, and the host's environment.
func (it *item) learnFromResult(noLog bool) {
	secrets, module := it.runner.project.Secrets, it.step.Module
	if secrets == nil || module == nil {
		return
	}
	facts := it.Result.Dict("ansible_facts")
	for name, text := range facts.Dict("ansible_env").Named() {
		if !describesLogin(name) {
			secrets.Fetched().Add(value.Str(text))
		}
	}
	if it.Result.Get("echo") == false { // the answer to a pause
		secrets.Values().Add(it.Result.Text("user_input"))
	}
	if noLog && module.Sets() == action.IncludedVariables {
		learnLines(secrets.Values(), facts)
	}
	if !noLog || it.job.Task.Register() == "" {
		return
	}
	for name, v := range it.Result.Named() {
		wasRead := name == "stdout" || name == "content" || name == "json"
		mayBeRead := module.Kind == resolve.Python && !isNaming(name) && name != "invocation" && name != "msg"
		if wasRead || mayBeRead {
			learnLines(secrets.Values(), v)
		}
	}
}

// describesLogin reports whether an environment variable is one that login, sshd or sudo sets.
func describesLogin(name string) bool {
	family, _, _ := strings.Cut(name, "_")
	switch family {
	case "", "HOME", "USER", "LOGNAME", "SHELL", "PATH", "PWD", "OLDPWD", "MAIL", "TERM", "LANG", "LANGUAGE", "LC", "SHLVL", "MOTD", "XDG":
		return true
	}
	return slices.Contains([]string{"SUDO_USER", "SUDO_UID", "SUDO_GID", "SUDO_HOME", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY"}, name)
}
