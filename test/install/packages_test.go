//go:build lab

package install

import (
	"fmt"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

// testPackages makes lab host 1 the controller of host 2.
func testPackages(t *testing.T, dist string) {
	lab.Stock(t, "man-db", "bash-completion", "zsh", "fish", "rpm", "ansible-core")
	hosts := lab.Up(t, 2)
	sh(t, dist, `scp -qF "$1" *.deb *.rpm "$3" "$4" "$2:/srv/"`, hosts.File("ssh_config"), hosts.Host(1), hosts.Key(), hosts.File("known_hosts"))
	root := func(script string) string {
		t.Helper()
		return hosts.Sh(t, 1, "set -eo pipefail; exec 2>&1; cd /srv; export DEBIAN_FRONTEND=noninteractive\n"+script)
	}
	root(`apt-get update -qq; apt-get install -y -qq --no-install-recommends man-db bash-completion zsh fish rpm
		install -o alice -m 600 key ~alice/.ssh/id_ed25519; install -o alice known_hosts ~alice/.ssh/
		cat >~alice/site.yml <<'END'` + "\n" + playbook + "END")
	const listing = "find /usr /etc /opt | sort"
	root(listing + " >before; apt-get install -y -qq ./fixpoint_*.deb ./fixpoint-ansible-links_*.deb")

	for _, program := range []string{"fixpoint play", "ansible-playbook"} {
		converges(t, hosts, 2, strings.Fields(program)[0], func(vars string) string {
			return root(fmt.Sprintf(`su - alice -c '%s -i %s, -u deploy site.yml %s'`, program, hosts.Address(t, 2), vars))
		})
	}

	for script, want := range map[string]string{
		`man fixpoint`:           "fixpoint-verify(1)",
		`man fixpoint-plan`:      "--report FILE",
		`man fixpoint-galaxy`:    "fixpoint galaxy collection install",
		`man ansible-playbook`:   "ansible-playbook [flags] PLAYBOOK...",
		`whatis fixpoint-deploy`: "Release a versioned project in waves",
		`dpkg --verify fixpoint fixpoint-ansible-links | wc -l | sed 's/^/altered: /'`:                                    "altered: 0",
		`dpkg -L fixpoint fixpoint-ansible-links | grep '\.1\.gz$' | xargs man --warnings -l 2>&1 >/dev/null; echo 'end'`: "^end",

		bashCompletion("fixpoint ver"):                    "^verify",
		bashCompletion("fixpoint plan --reh"):             "^--rehearse",
		bashCompletion("ansible-playbook --syntax"):       "^--syntax-check",
		`fish -c 'complete --do-complete "fixpoint rol"'`: "^rollback",
		zshCompletion("fixpoint verify --fail"):           "--fail-on",

		`! apt-get install --simulate --no-install-recommends ansible-core fixpoint-ansible-links`: "Conflicts: ansible-core",
		`apt-get install --simulate --no-install-recommends ansible-core fixpoint`:                 "Remv fixpoint-ansible-links",
	} {
		contains(t, "^"+root(script), want)
	}

	// Unpacked, the two kinds of package differ only where the distributions do.
	contains(t, root(`rpm --root /srv/rpm --initdb; rpm --root /srv/rpm --install ./*.rpm; rpm --root /srv/rpm --verify --all
		for deb in *.deb; do dpkg --extract $deb deb; done
		mv deb/usr/share/zsh/{vendor-completions,site-functions}; rm deb/usr/share/doc/fixpoint/copyright
		diff -r --no-dereference deb/usr rpm/usr; readlink rpm/usr/bin/ansible-vault; rpm/usr/bin/ansible --version`),
		"fixpoint\nansible [core 2.20.3]")
	contains(t, root(`rpm -qp --conflicts --requires ./*.noarch.rpm`), "ansible-core", "fixpoint")

	if left := root("apt-get purge -y -qq fixpoint >/dev/null; " + listing + " | diff before - || true"); left != "" {
		t.Errorf("removal left a difference:\n%s", left)
	}
}

// bashCompletion is a script that prints what Tab offers after line.
func bashCompletion(line string) string {
	return fmt.Sprintf(`set +e; . /usr/share/bash-completion/bash_completion
		COMP_LINE=%q; COMP_POINT=${#COMP_LINE}; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_completion_loader $COMP_WORDS; $(complete -p $COMP_WORDS | awk '{print $(NF-1)}') 2>/dev/null; echo "${COMPREPLY[@]}"`, line)
}

// zshCompletion is a script that types line and Tab into a zsh, and prints the line that results.
func zshCompletion(line string) string {
	return fmt.Sprintf(`timeout 120 zsh -fc 'zmodload zsh/zpty; zpty z TERM=dumb zsh -fi
		zpty -w z "autoload compinit; compinit -u -D; show() { zle complete-word; print -r -- \"got \$BUFFER\" \$((6*7)) }; zle -N show; bindkey ^T show; echo \$((7*7))ready"
		zpty -r z seen "*49ready*"; zpty -wn z "%s$(printf \\024)"; zpty -r z seen "*got*42*"; print -r -- $seen'`, line)
}
