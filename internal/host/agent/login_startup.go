package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// startupFiles are those that a shell reads before it runs a command from sshd. The shells of
// `sudo -i` and `su -` read more, and for those the controller starts an agent after every change.
func startupFiles(shell, home string) []string {
	own := func(name string) string { return filepath.Join(home, name) }
	files := []string{own(".ssh/environment"), own(".pam_environment")}
	switch filepath.Base(shell) {
	case "bash":
		files = append(files, own(".bashrc"), "/etc/bash.bashrc")
	case "zsh":
		files = append(files, own(".zshenv"), "/etc/zshenv", "/etc/zsh/zshenv")
	case "csh", "tcsh":
		files = append(files, own(".cshrc"), own(".tcshrc"), "/etc/csh.cshrc")
	case "fish":
		files = append(files, expand(own(".config/fish/config.fish"), own(".config/fish/conf.d/*"), own(".config/fish/fish_variables"),
			"/etc/fish/config.fish", "/etc/fish/conf.d/*", "/usr/share/fish/vendor_conf.d/*")...)
	}
	return files
}

const maxStartupFiles = 200

// watchStartup watches shell scripts, and the files that they go on to read or test for.
func (l *login) watchStartup(scripts []string, home string) {
	mention := regexp.MustCompile(`(?m)(?:^|[\s;&])(\.|source|in|-[defrsx])\s+["']?((?:~|\$\{?\w+\}?)?"?/[\w./*-]+)`)
	assignment := regexp.MustCompile(`(?m)^\s*(?:export\s+)?(\w+)=["']?([^\s"';]+)`)
	variables := map[string]string{"HOME": home}
	resolve := func(word string) string {
		word = strings.ReplaceAll(word, `"`, "")
		if rest, ok := strings.CutPrefix(word, "~"); ok {
			word = home + rest
		}
		return os.Expand(word, func(name string) string { return cmp.Or(variables[name], os.Getenv(name), "?") })
	}
	for i := 0; i < min(len(scripts), maxStartupFiles); i++ {
		l.watch(scripts[i], false)
		text := nonInteractivePart(readPlain(scripts[i]))
		for _, match := range assignment.FindAllStringSubmatch(text, maxStartupFiles) {
			variables[match[1]] = resolve(match[2])
		}
		for _, match := range mention.FindAllStringSubmatch(text, maxStartupFiles) {
			path := resolve(match[2])
			switch {
			case !filepath.IsAbs(path) || strings.HasPrefix(path, "/proc/") || slices.Contains(scripts, path):
			case strings.HasPrefix(match[1], "-"):
				l.watch(path, true)
			default:
				scripts = append(scripts, expand(path)...)
			}
		}
		l.opaque = l.opaque || isOpaque(text, func(word string) bool { return slices.Contains(scripts, resolve(word)) })
		l.fleeting = l.fleeting || passesOutputOn(text)
	}
}

// isOpaque reports whether a script does more than set up the shell, test for files, and read those that are watched.
func isOpaque(script string, isWatched func(word string) bool) (opaque bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return true
	}
	written := func(word *syntax.Word) string { return script[word.Pos().Offset():word.End().Offset()] }
	var listed []string // variables that loops give the files of a folder
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			opaque = true
		case *syntax.WordIter:
			listed = append(listed, "$"+node.Name.Value)
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				break
			}
			switch written(node.Args[0]) {
			case ".", "source":
				source := strings.Trim(written(node.Args[len(node.Args)-1]), `"'`)
				opaque = opaque || !isWatched(source) && !slices.Contains(listed, source)
			case "[", "test", ":", "true", "return", "alias", "set", "shopt", "ulimit", "umask", "unset":
			default:
				opaque = true
			}
		}
		return !opaque
	})
	return opaque
}

// passesOutputOn reports whether a script puts a program's output where it has reached this process,
// even through sudo: in one of its variables, or its umask.
func passesOutputOn(script string) (passes bool) {
	if !strings.Contains(script, "$(") && !strings.Contains(script, "`") {
		return false
	}
	for _, match := range outputSetting().FindAllStringSubmatch(script, maxStartupFiles) {
		_, isSet := os.LookupEnv(match[1])
		passes = passes || isSet || match[1] == ""
	}
	return passes
}

var outputSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[^#\n]*?\b(?:(\w+)=[^\s;]*|umask\s+"?)(?:\$\(|` + "`)")
})

var interactiveGuard = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:case \$- in\s+\*i\*\) ;;\s+\*\) return|\[+ (?:-z "\$\{?PS1-?\}?"|\$- != \*i\*) \]+ && return)`)
})

// nonInteractivePart cuts a script at the usual lines by which it returns unless a person is there.
func nonInteractivePart(script string) string {
	if found := interactiveGuard().FindStringIndex(script); found != nil {
		return script[:found[0]]
	}
	return script
}
