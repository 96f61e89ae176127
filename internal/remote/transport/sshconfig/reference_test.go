package sshconfig

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) pattern() string {
	return g.pick("*", "web", "WEB", "w?b", "!web", "db", "*.example", "web.example", "!*.example", "10.0.0.*", "[w]eb")
}

func (g generator) criterion() string {
	return g.pick("", "", "!") + g.pick("host "+g.pattern()+","+g.pattern(), "originalhost "+g.pattern(), "Host="+g.pattern(),
		"user "+g.pick("ann", "Ann", "b*"), "localuser "+g.pick("*", "nobody"), "final", "canonical")
}

func (g generator) setting() string {
	keyword, argument, _ := strings.Cut(g.pick(
		"User "+g.pick("ann", "bob", `"c d"`, `e\ f`, `DOM\eve`, "g#h", "'i'"),
		"HostName "+g.pick("%h.example", "Web.Example", "10.0.0.7", "db"),
		"Port "+g.pick("22", "2200", "2201"),
		"ProxyJump "+g.pick("gate", "ann@gate:2", "none"),
		"ProxyCommand "+g.pick("nc %h %p", "none"),
		"IdentityFile "+g.pick("/a", "/b", `"/c d"`),
		"SendEnv "+g.pick("A B", "AB", "-A*"),
		"HostKeyAlias "+g.pick("one", "two"),
	), " ")
	comment := g.pick("", "", " # note", "\t#")
	if strings.HasPrefix(keyword, "Proxy") { // ssh takes the whole line
		comment = ""
	}
	return g.pick(keyword, strings.ToUpper(keyword)) + g.pick(" ", "=", " = ", "\t") + argument + comment
}

func (g generator) file(include string) string {
	var text strings.Builder
	for range 2 + g.IntN(10) {
		line := g.pick(g.setting(), g.setting(), g.setting(), g.setting(), "Host "+g.pattern()+" "+g.pattern(),
			"Match "+g.pick("all", "final all", g.criterion(), g.criterion()+" "+g.criterion()), include)
		text.WriteString(g.pick("", "  ", "\t") + line + g.pick("\n", "\n", " \r\n"))
	}
	return text.String()
}

// report is what `ssh -G` prints of the settings that the generator uses.
func report(s *Settings) []string {
	lines := []string{"user " + s.User(), "hostname " + s.HostName(), "port " + s.Port()}
	for _, keyword := range []string{"proxyjump", "proxycommand", "identityfile", "sendenv", "hostkeyalias"} {
		for _, word := range s.All(keyword) {
			if word != "none" {
				lines = append(lines, keyword+" "+word)
			}
		}
	}
	return lines
}

func TestGeneratedFilesAreReadAsBySSH(t *testing.T) {
	me, err := user.Current()
	if _, missing := exec.LookPath("ssh"); missing != nil || err != nil {
		t.Skip("needs ssh")
	}
	keywords := []string{"user", "hostname", "port", "proxyjump", "proxycommand", "identityfile", "sendenv", "hostkeyalias"}
	for seed := range uint64(120) {
		g, dir := generator{rand.New(rand.NewPCG(seed, 0))}, t.TempDir()
		files := map[string]string{"config": g.file("Include " + dir + "/*.conf"), "a.conf": g.file("#"), ".b.conf": g.file("#")}
		for name, content := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		host := g.pick("web", "Web", "db", "ann@web")
		args := append(strings.Fields(g.pick("", "", "-p 7", "-oUser=zed", "-o HostName=db")), "-F", filepath.Join(dir, "config"))
		about := fmt.Sprintf("seed %d, %s %s\n%s--- a.conf\n%s", seed, args, host, files["config"], files["a.conf"])
		output, err := exec.Command("ssh", slices.Concat(args, []string{"-G", host})...).Output()
		if err != nil {
			continue // as for a host that is its own jump host
		}
		var want []string
		for _, keyword := range keywords {
			for line := range strings.SplitSeq(string(output), "\n") {
				if strings.HasPrefix(line, keyword+" ") && !strings.Contains(line, "~/.ssh/id_") {
					want = append(want, line)
				}
			}
		}
		settings, err := (&Reader{Home: dir, LocalUser: me.Username, Getenv: os.Getenv}).Resolve(host, args)
		if err != nil {
			t.Fatalf("%v: %s", err, about)
		}
		if strings.HasPrefix(settings.Beyond, "ProxyCommand after") {
			continue
		}
		if got := report(settings); !slices.Equal(got, want) || settings.Beyond != "" {
			t.Fatalf("got  %q %s\nwant %q\n%s", got, settings.Beyond, want, about)
		}
	}
}

func FuzzDirective(f *testing.F) {
	f.Add(`User="a \" b" c\ d # e`)
	f.Fuzz(func(t *testing.T, line string) {
		if d, err := parseDirective(line); err == nil && len(d.words) == 0 {
			t.Errorf("%q has no argument", line)
		}
	})
}
