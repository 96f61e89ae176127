package engine_test

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"fixpoint/test/lab"
)

var aheadSeeds = flag.Uint64("ahead-seeds", 8, "how many random plays to run with and without looking ahead")

// randomPlay returns tasks that read and change a few files, which the hosts share, and depend on each other's results.
func randomPlay(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // it must repeat
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	result := func() string { return pick("a", "b", "c") }
	path := func() string {
		return `"{{ playbook_dir }}/files/` + pick("x", "y", "z", "{{ inventory_hostname }}", "{{ chosen }}", "{{ item | default('x') }}",
			"{{ 'x' if "+result()+".stat.exists | default(false) else 'y' }}") + `"`
	}
	task := func() string {
		switch random.IntN(4) {
		case 0, 1: // it shows what it has read
			return fmt.Sprintf("{stat: {path: %s}, register: %s, changed_when: %[2]s.stat.exists}", path(), result())
		case 2: // one host changes what the other may have read
			return fmt.Sprintf(`{file: {path: %s, state: %s}, when: inventory_hostname == '%s'}`, path(), pick("absent", "touch"), pick("one", "two"))
		}
		action := pick(
			"ping: {}", "stat: {path: "+path()+"}", "slurp: {src: "+path()+"}",
			"file: {path: "+path()+", state: absent}", "file: {path: "+path()+", mode: '0600'}",
			"copy: {content: "+pick("one", "two")+", dest: "+path()+", force: "+pick("true", "false")+"}",
			"lineinfile: {path: "+path()+", line: "+pick("one", "two")+", create: true}",
			"shell: {cmd: 'echo one >{{ playbook_dir }}/files/z', creates: "+path()+"}",
			"set_fact: {chosen: "+pick("x", "y", `"{{ 'z' if `+result()+`.changed else 'x' }}"`)+"}",
			`debug: {msg: "{{ `+result()+`.stat.checksum | default('none') }} {{ `+result()+`.content | default('none') }}"}`,
		)
		keyword := func() string {
			return pick("register: "+result(), "register: "+result(), "loop: [x, y]", "notify: count", "run_once: true",
				"delegate_to: localhost", "check_mode: true", "changed_when: false", "when: inventory_hostname == 'one'",
				"when: "+result()+".changed", "when: not "+result()+".stat.exists | default(false)")
		}
		first, second := keyword(), keyword()
		if first[:4] == second[:4] {
			return fmt.Sprintf("{%s, %s}", action, first)
		}
		return fmt.Sprintf("{%s, %s, %s}", action, first, second)
	}
	play := `- hosts: all
  gather_facts: false
  vars: {chosen: x, a: {changed: false}, b: {changed: false}, c: {changed: false}}
  handlers: [{name: count, lineinfile: {path: "{{ playbook_dir }}/files/y", line: handled, create: true}}]
  tasks:
    - file: {path: "{{ playbook_dir }}/files", state: directory}
`
	for range 16 {
		play += fmt.Sprintf("    - {block: [%s, %s, %s], %s}\n", task(), task(), task(), pick("ignore_errors: true", "rescue: [ping: {}]"))
	}
	return play
}

// transcript runs commands in turn on a new copy of a play, and returns what they print and the files after each.
func transcript(t *testing.T, play string, ahead bool, commands ...string) []byte {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "site.yml"), []byte(play), 0o600); err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, name := range commands {
		command := exec.Command(lab.Binary(t), name, "-i", "one,two", "-c", "local", "-f", "1", "site.yml")
		command.Dir = dir
		command.Env = append(os.Environ(), fmt.Sprint("FIXPOINT_LOOK_AHEAD=", ahead))
		output, err := command.Output()
		if !strings.Contains(string(output), "PLAY RECAP") {
			t.Fatalf("%s did not come to its end: %v\n%s\n%s", name, err, output, play)
		}
		fmt.Fprintln(&all, string(output), err)
		files := os.DirFS(dir)
		names, _ := fs.Glob(files, "files/*")
		for _, name := range names {
			content, _ := fs.ReadFile(files, name)
			fmt.Fprintf(&all, "%s: %q\n", name, content)
		}
	}
	return []byte(strings.ReplaceAll(all.String(), dir, ""))
}

func TestLookingAheadShowsOnlyOnTheClock(t *testing.T) {
	for seed := range *aheadSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			play := randomPlay(seed)
			commands := []string{"plan", "play", "plan", "play"}
			inTurn, ahead := transcript(t, play, false, commands...), transcript(t, play, true, commands...)
			if difference := diff.Diff("in turn", inTurn, "ahead", ahead); difference != nil {
				t.Errorf("%s\n%s", difference, play)
			}
		})
	}
}
