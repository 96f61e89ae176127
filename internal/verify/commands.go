package verify

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/shlex"
)

// A moduleCall is a module to call in place of a command.
type moduleCall struct {
	advice, module string
	args           *value.Dict
}

func call(advice, module string, args ...value.Value) moduleCall {
	return moduleCall{advice, module, value.NewDict(args...)}
}

func (c moduleCall) remedy() Remedy {
	r := remedy(c.advice, "ansible.builtin."+c.module, c.args)
	r.Replaces = true
	return r
}

// moduleFor returns the module call that replaces a command as it is written, if it is one of a few
// plain ones. Whatever it does not wholly understand, it leaves alone.
func moduleFor(command string, throughShell bool) (moduleCall, bool) {
	var expressions []string
	command = regexp.MustCompile(`\{\{.*?\}\}`).ReplaceAllStringFunc(strings.TrimSpace(command), func(expression string) string {
		expressions = append(expressions, fmt.Sprintf("@@%d@@", len(expressions)), expression)
		return expressions[len(expressions)-2]
	})
	var appendsTo string
	if parts := regexp.MustCompile(`^(echo .*?)\s*>>\s*([/@][\w./@-]+)$`).FindStringSubmatch(command); parts != nil && throughShell {
		command, appendsTo = parts[1], parts[2]
	}
	unquoted := regexp.MustCompile(`'[^'\\\n]*'|"[^"$`+"`"+`\\\n]*"`).ReplaceAllString(command, "")
	words, err := shlex.Split(command)
	if err != nil || len(words) < 2 || strings.ContainsAny(unquoted, "|&;<>()$`\\\"'*?[#~{\n") {
		return moduleCall{}, false
	}
	restore := strings.NewReplacer(expressions...)
	for i, word := range words {
		words[i] = restore.Replace(word)
	}
	program, args, last := path.Base(words[0]), words[1:len(words)-1], words[len(words)-1]
	flags := strings.Join(args, " ")
	const advice = "A module looks before it acts."
	switch {
	case strings.HasPrefix(last, "-"):
	case appendsTo != "" && !strings.HasPrefix(words[1], "-"):
		return call("Add the line only if it is missing.", "lineinfile",
			"path", restore.Replace(appendsTo), "line", strings.Join(words[1:], " "), "create", true), true
	case program == "mkdir" && (flags == "" || flags == "-p"):
		return call(advice, "file", "path", last, "state", "directory"), true
	case program == "ln" && len(args) == 2 && regexp.MustCompile(`^-[fn]*s[fn]*$`).MatchString(args[0]):
		return call(advice, "file", "path", last, "src", args[1], "state", "link", "force", true), true
	case program == "rm" && regexp.MustCompile(`^(-[rf]+)?$`).MatchString(flags):
		return call(advice, "file", "path", last, "state", "absent"), true
	case program == "chmod" && regexp.MustCompile(`^[0-7]{3,4}$`).MatchString(flags):
		return call(advice, "file", "path", last, "mode", fmt.Sprintf("%04s", flags)), true
	case program == "groupadd" && flags == "":
		return call(advice, "group", "name", last), true
	case program == "useradd":
		if options, ok := useraddOptions(args); ok {
			return call(advice, "user", append([]value.Value{"name", last}, options...)...), true
		}
	}
	return moduleCall{}, false
}

func useraddOptions(args []string) (options []value.Value, ok bool) {
	valued := map[string]string{
		"-d": "home", "--home-dir": "home", "--home": "home", "-s": "shell", "--shell": "shell", "-u": "uid", "--uid": "uid",
		"-g": "group", "--gid": "group", "-G": "groups", "--groups": "groups", "-c": "comment", "--comment": "comment",
	}
	makesHome := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-r" || arg == "--system":
			options = append(options, "system", true)
		case arg == "-m" || arg == "--create-home":
			makesHome = true
		case arg == "-M" || arg == "--no-create-home":
		case valued[arg] != "" && i+1 < len(args):
			i++
			options = append(options, valued[arg], args[i])
		default:
			return nil, false
		}
	}
	return append(options, "create_home", makesHome), true
}
