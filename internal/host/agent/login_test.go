package agent

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

func TestWhatAStartupFileReadsIsWatched(t *testing.T) {
	const bashrc = `export NVM_DIR="$HOME/.nvm"
[ -s "$NVM_DIR/nvm.sh" ] && . "$NVM_DIR/nvm.sh"
[ -d ~/bin ] && PATH=~/bin:$PATH
for part in ~/.bashrc.d/*; do . $part; done
source ${HOME}/.first
HISTFILE=~/.history
[ -z "$PS1" ] && return
. ~/.aliases`
	for name, counts := range map[string]bool{
		".bashrc": true, ".nvm/nvm.sh": true, "bin/tool": true, ".bashrc.d/new": true, ".second": true,
		".history": false, ".aliases": false, "notes": false,
	} {
		home := t.TempDir()
		write := func(name, content string) {
			path := filepath.Join(home, name)
			_ = os.Mkdir(filepath.Dir(path), 0o700)
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		write(".bashrc", bashrc)
		write(".first", ". ~/.second; . ~/.bashrc")
		l := &login{accounts: accountVersions()}
		l.watch(home, true)
		l.watchStartup([]string{filepath.Join(home, ".bashrc")}, home)
		write(name, "new")
		if l.isOutdated() != counts {
			t.Errorf("%s: outdated is %t", name, !counts)
		}
	}
}

func TestFilesThatSettingsNameAreFound(t *testing.T) {
	folder := t.TempDir()
	settings := filepath.Join(folder, "sudoers")
	text := "# include DIR/comment\n#Defaults env_file=DIR/off\n#includedir DIR/a\n@include DIR/b\nDefaults env_file=DIR/c"
	if err := os.WriteFile(settings, []byte(strings.ReplaceAll(text, "DIR", folder)), 0o600); err != nil {
		t.Fatal(err)
	}
	got := strings.ReplaceAll(strings.Join(withNamedFiles([]string{settings}), " "), folder+"/", "")
	if want := "sudoers a b c"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAStartupFileThatRunsProgramsIsOpaque(t *testing.T) {
	const tool = "\neval \"$(tool init)\"\n"
	for bashrc, opaque := range map[string]bool{
		"command -v tool && A=1": true, "source <(tool)": true, ". .relative": true, `. "${CONFIG:-$HOME}/env"`: true, `\. "$HOME/env"`: true,
		`[ -f ~/env ] && . "$HOME/env"; umask 027; for part in ~/parts/*; do . $part; done; export A=1`: false,
		tool: true, "PATH=`tool path`": true, "# eval \"$(dircolors)\"\nA=${B}": false,
		`[ -z "$PS1" ] && return` + tool: false, `[ -z "${PS1-}" ] && return` + tool: false, "[[ $- != *i* ]] && return" + tool: false,
		"case $- in\n    *i*) ;;\n      *) return;;\nesac" + tool: false,
	} {
		path := filepath.Join(t.TempDir(), ".bashrc")
		if err := os.WriteFile(path, []byte(bashrc), 0o600); err != nil {
			t.Fatal(err)
		}
		l := &login{}
		l.watchStartup([]string{path}, filepath.Dir(path))
		if l.opaque != opaque {
			t.Errorf("%q: opaque is %t", bashrc, l.opaque)
		}
	}
}

func TestTheLogHasNoSecrets(t *testing.T) {
	log := syslog{socket: filepath.Join(t.TempDir(), "log")}
	logger, err := net.ListenPacket("unixgram", log.socket)
	if err != nil {
		t.Fatal(err)
	}
	defer logger.Close()
	log.invoked(&wire.Request{
		Module: "uri", Log: &wire.Log{Name: "uri", Facility: "LOG_AUTH", Prefix: "job 7"},
		Args: value.NewDict("url", "http://ann:hunter1@db/", "password", "hunter2", "body", "key=hunter2"),
	})
	buffer := make([]byte, maxLogLine)
	n, _, err := logger.ReadFrom(buffer)
	line := string(buffer[:n])
	if err != nil || !strings.HasPrefix(line, "<38>") || !strings.Contains(line, " ansible-uri: job 7 Invoked with url=http://ann:") {
		t.Errorf("%q, %v", line, err)
	}
	if strings.Contains(line, "hunter") {
		t.Errorf("a password shows: %s", line)
	}
}

// BenchmarkFreshness is what each request pays for the agent's staying.
func BenchmarkFreshness(b *testing.B) {
	l := newLogin("/")
	for b.Loop() {
		l.isOutdated()
		passwordStamp()
	}
}
