package task

import (
	"cmp"
	"path"
	"slices"
	"strconv"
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
	mayWrite := !it.step.Module.ReadOnly && !it.step.Module.NoContent
	hidesContent := mayWrite && it.refusesDiff()
	if it.NoLog || hidesContent {
		it.learnPlaces()
	}
	if !it.NoLog {
		return
	}
	definesVariables := it.step.Module.Sets() == action.HostVariables
	var learnt []string
	for name, v := range it.Args.Named() {
		option, _ := spec.Option(name)
		names := option.Type == argspec.Path || option.Choices != nil || isNaming(cmp.Or(option.Name, name))
		if definesVariables || !names {
			learnLines(secrets.Values(), v, shortestWritten)
			learnt = append(learnt, secret.Texts(v)...)
		}
	}
	it.learnLoopItem(strings.Join(learnt, "\n"))
	for _, text := range it.env {
		secrets.Fetched().Add(text)
	}
}

// learnPlaces hides the files that the arguments name, whether or not the task will change them.
func (it *item) learnPlaces() {
	secrets := it.runner.project.Secrets
	for _, name := range secret.Paths(it.Args) {
		secrets.HidePlace(name)
	}
	if dest := it.Args.Text("dest"); path.IsAbs(dest) { // it may be a folder that the task fills
		secrets.HidePlace(path.Clean(dest) + "/")
	}
}

// learnLoopItem takes the parts of a loop's item that went into the secret arguments.
func (it *item) learnLoopItem(arguments string) {
	for name, v := range it.LoopVars.Named() {
		if strings.HasPrefix(name, "ansible_") { // these describe the loop
			continue
		}
		for _, text := range secret.Texts(v) {
			if strings.Contains(arguments, text) {
				learnLines(it.runner.project.Secrets.Values(), text, shortestWritten)
			}
		}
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

// What people write has short lines that are everywhere, such as a script's "done".
const shortestWritten = 8

// learnLines leaves out the shorter lines of a text that has several, and the answers yes and no.
func learnLines(secrets *secret.Set, v value.Value, shortest int) {
	for _, text := range secret.Texts(v) {
		text = strings.TrimSpace(text)
		for line := range strings.Lines(text) {
			_, notBoolean := strconv.ParseBool(line)
			isLong := line == text || len(strings.TrimSpace(line)) >= shortest
			if isLong && notBoolean != nil {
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
	learnHidden(secrets.Values(), it.Args, reply.Result.Dict("invocation").Dict("module_args"))
}

// learnHidden takes the parts of given in whose place shown has the mark of a hidden argument.
func learnHidden(secrets *secret.Set, given, shown value.Value) {
	switch shown := shown.(type) {
	case string:
		if shown == secret.HiddenArgument {
			secrets.Add(secret.Texts(given)...)
		}
	case *value.Dict:
		options, _ := given.(*value.Dict)
		for name, part := range shown.Named() {
			learnHidden(secrets, options.Get(name), part)
		}
	case *value.List:
		items, isList := given.(*value.List)
		for i, part := range shown.Items() {
			if !isList {
				learnHidden(secrets, given, part) // the module has made a list of it
			} else if i < items.Len() {
				learnHidden(secrets, items.Items()[i], part)
			}
		}
	}
}

// learnFromResult takes what a task has read for later ones, under no_log or from a hidden file, and the host's environment.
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
		learnLines(secrets.Values(), facts, shortestWritten)
	}
	if slices.ContainsFunc(secret.Paths(it.Args), secrets.HidesPlace) {
		learnLines(secrets.Values(), it.Result.Get("content"), secret.MinLength)
	}
	if !noLog || it.job.Task.Register() == "" {
		return
	}
	for name, v := range it.Result.Named() {
		wasRead := name == "stdout" || name == "stderr" || name == "content" || name == "json"
		mayBeRead := module.Kind == resolve.Python && !isNaming(name) && name != "invocation" && name != "msg"
		if wasRead || mayBeRead {
			learnLines(secrets.Values(), v, secret.MinLength)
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
