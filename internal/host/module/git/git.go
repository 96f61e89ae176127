// Package git holds the module that keeps a checkout.
package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Git]("ansible.builtin.git", "Keep a checkout of a git repository.").Downloading().WithHiddenEffects().Drifting(drift),
	}
}

func drift(args *value.Dict) module.Drift {
	commit := regexp.MustCompile(`^([0-9a-f]{7,64}|v?\d+\.\d[\w.+-]*)$`) // or a release's tag
	if update, given := value.Bool(args.Get("update")); given && !update || commit.MatchString(args.Text("version")) {
		return module.Steady
	}
	return module.Branch
}

// Git keeps a checkout at a version.
type Git struct {
	Repo    string `arg:"repo,required" alias:"name" doc:"The repository's address."`
	Dest    string `arg:"dest,path" doc:"The checkout's folder; needed unless clone is off."`
	Version string `arg:"version" default:"HEAD" doc:"A branch, tag or commit."`
	Remote  string `arg:"remote" default:"origin" doc:"The remote's name."`
	Refspec string `arg:"refspec" doc:"More refs to fetch."`
	Clone   bool   `arg:"clone" default:"true" doc:"Clone it if it is not there."`
	Update  bool   `arg:"update" default:"true" doc:"Fetch if it is there."`
	Force   bool   `arg:"force" default:"false" doc:"Discard local changes."`

	Bare            bool        `arg:"bare" default:"false" doc:"Keep no working tree."`
	Depth           int         `arg:"depth" doc:"Keep only so many commits."`
	SingleBranch    bool        `arg:"single_branch" default:"false" doc:"Clone only the history of version."`
	Reference       string      `arg:"reference" doc:"A local repository to borrow objects from."`
	SeparateGitDir  string      `arg:"separate_git_dir,path" doc:"Where to keep the repository, apart from the working tree."`
	Recursive       bool        `arg:"recursive" default:"true" doc:"Include submodules."`
	TrackSubmodules bool        `arg:"track_submodules" default:"false" doc:"Move submodules to the ends of their branches."`
	Umask           value.Value `arg:"umask" doc:"The umask for git, as quoted octal."`
	Executable      string      `arg:"executable,path" doc:"The git to use."`

	VerifyCommit bool     `arg:"verify_commit" default:"false" doc:"Require a good signature on version."`
	Signers      []string `arg:"gpg_allowlist" alias:"gpg_whitelist" default:"" doc:"Fingerprints of the only keys that may have signed it."`

	KeyFile          string `arg:"key_file,path" doc:"An SSH key on the host."`
	SSHOptions       string `arg:"ssh_opts" doc:"More arguments for ssh."`
	AcceptHostKey    bool   `arg:"accept_hostkey" default:"false" doc:"Do not check the server's key."`
	AcceptNewHostKey bool   `arg:"accept_newhostkey" default:"false" doc:"Accept the server's key if none is known."`

	Archive       string `arg:"archive,path" doc:"A zip, tar, tar.gz or tgz file to make of the tree."`
	ArchivePrefix string `arg:"archive_prefix" doc:"What the names in it start with."`
}

// Rules says which options go together.
func (Git) Rules() argspec.Rules {
	return argspec.Rules{
		MutuallyExclusive: [][]string{{"separate_git_dir", "bare"}, {"accept_hostkey", "accept_newhostkey"}},
		RequiredBy:        []argspec.RequiredBy{{Option: "archive_prefix", Needs: []string{"archive"}}},
	}
}

// A checkout is one run of Git. After its first error, its commands do nothing.
type checkout struct {
	Git
	call   *module.Call
	base   system.Command
	result *value.Dict
	err    error
}

// Run implements module.Module.
func (m Git) Run(c *module.Call) (any, error) {
	c.Disturb() // it asks the remote
	m.Version = c.Expand(m.Version)
	m.Refspec = c.Expand(m.Refspec)
	switch {
	case m.Dest == "" && m.Clone:
		return nil, errors.New("the destination directory must be specified unless clone=no")
	case strings.HasPrefix(m.Version, "-") || strings.HasPrefix(m.Remote, "-") || strings.HasPrefix(m.Refspec, "-"):
		return nil, errors.New("version, remote and refspec must not start with a dash")
	}
	if _, err := c.FindProgram(cmp.Or(m.Executable, "git")); err != nil {
		return nil, err
	}
	m.Repo = m.address(c)
	if m.Dest != "" {
		m.Dest, _ = filepath.Abs(m.Dest)
	}
	k := &checkout{Git: m, call: c, base: c.Tool(cmp.Or(m.Executable, "git")), result: value.NewDict("before", nil)}
	k.base.Env = append(k.base.Env, "GIT_TERMINAL_PROMPT=0", "GIT_SSH_COMMAND="+m.sshCommand(c))
	k.base.Umask, k.err = system.ParseUmask(m.Umask)
	if k.err == nil {
		k.run()
	}
	return k.result, k.err
}

// address returns repo as git is given it, and keeps the login in it out of the result.
func (m Git) address(c *module.Call) string {
	repo := c.Expand(m.Repo)
	if strings.HasPrefix(repo, "/") {
		return "file://" + repo // git ignores depth for a plain path
	}
	parsed, err := url.Parse(repo)
	if err != nil {
		return repo
	}
	password, hasPassword := parsed.User.Password()
	c.Secrets = append(c.Secrets, password)
	// Over HTTP, a token from the environment often stands in the user's place.
	user := parsed.User.Username()
	if !hasPassword && strings.HasPrefix(parsed.Scheme, "http") && !strings.Contains(m.Repo, user) {
		c.Secrets = append(c.Secrets, user)
	}
	return repo
}

// sshCommand is always given to git, so that core.sshCommand has no say, as under Ansible.
func (m Git) sshCommand(c *module.Call) string {
	options := strings.TrimSpace(c.Getenv("GIT_SSH_OPTS") + " " + m.SSHOptions)
	if m.AcceptHostKey {
		options += " -o StrictHostKeyChecking=no"
	} else if m.AcceptNewHostKey {
		options += " -o StrictHostKeyChecking=accept-new"
	}
	if m.KeyFile != "" {
		options += " -i " + shlex.Quote(m.KeyFile) + " -o IdentitiesOnly=yes"
	}
	return cmp.Or(c.Getenv("GIT_SSH"), c.Getenv("GIT_SSH_COMMAND"), "ssh") + " " + options + " -o BatchMode=yes"
}

func (k *checkout) exists() bool {
	if k.Dest == "" {
		return false
	}
	if k.Bare {
		return k.call.Exists(k.Dest + "/config")
	}
	// Git passes over a .git folder that is no repository, and would work on one around dest.
	if k.call.IsDir(k.Dest + "/.git") {
		return k.call.Exists(k.Dest + "/.git/config")
	}
	return k.call.Exists(k.Dest + "/.git")
}

func (k *checkout) command(args []string) system.Command {
	command := k.base
	command.Args = append([]string{k.base.Args[0], "--no-optional-locks"}, args...)
	if k.exists() {
		command.Dir = k.Dest
	}
	if strings.Contains(k.call.Version(k.base.Args[0], "--version"), "version 1.") {
		command.Args = append(command.Args[:1], args...)
	}
	return command
}

// ask runs a command that only reads.
func (k *checkout) ask(args ...string) string {
	var output system.Output
	if k.err == nil {
		output, k.err = k.call.MustQuery(k.command(args))
		k.noteFailure(args)
	}
	return strings.TrimSpace(output.Stdout)
}

// try is ask for a question that may have no answer.
func (k *checkout) try(args ...string) string {
	output, err := k.call.MustQuery(k.command(args))
	if err != nil {
		return ""
	}
	return strings.TrimSpace(output.Stdout)
}

// do runs a step, which by itself does not make the task changed.
func (k *checkout) do(args ...string) {
	if k.err == nil && !k.call.Simulated() {
		_, k.err = k.call.Perform(k.command(args))
		k.noteFailure(args)
	}
}

// noteFailure names in the result the command that has just failed, if it has.
func (k *checkout) noteFailure(args []string) {
	if k.err != nil {
		k.result.Set("cmd", shlex.Join(append([]string{k.base.Args[0]}, args...)))
	}
}

func (k *checkout) note(what string) {
	if k.err == nil {
		k.call.Record(change.Change{Kind: change.Effect, Name: fmt.Sprintf("git %s in %s", what, k.Dest)})
	}
}

func (k *checkout) head() string { return k.try("rev-parse", "--verify", "--quiet", "HEAD") }

func (k *checkout) run() {
	before := ""
	fresh := !k.exists()
	if !fresh {
		before = k.head()
		k.result.Update(value.NewDict("before", before, "after", before))
		k.relocate()
		if !k.Update {
			k.writeArchive()
			return
		}
		k.discardChanges()
		k.pointRemote()
	}
	wanted := k.resolve(fresh)
	after := wanted.commit
	switch {
	case k.err != nil:
		return
	case fresh && !k.Clone:
		k.result.Update(value.NewDict("after", after, "changed", true))
		k.showDiff("", after)
		return
	case !k.call.Simulated(): // a simulation keeps the commit that the remote named
		k.advance(wanted, fresh)
		after = k.head()
	case !fresh && wanted.kind == other:
		after = cmp.Or(k.try("rev-parse", "--verify", "--quiet", k.Version+"^{commit}"), after)
	}
	k.result.Set("after", after)
	if after != before {
		k.note("checkout " + k.Version)
		k.showDiff(before, after)
	}
	if after == before || !k.call.Simulated() {
		k.writeArchive()
	}
}

func (k *checkout) showDiff(before, after string) {
	if !k.call.WantsDiff {
		return
	}
	text := ">> Newly checked out " + after
	if before != "" {
		output, _ := k.call.Query(k.command([]string{"diff", before, after}))
		text = cmp.Or(output.Stdout, fmt.Sprintf(">> From %s to %s", before, after))
	}
	k.call.AddDiff("prepared", text)
}

func (k *checkout) relocate() {
	if k.SeparateGitDir == "" {
		return
	}
	now := k.ask("rev-parse", "--absolute-git-dir")
	wanted := k.call.RealPath(k.SeparateGitDir)
	if now != wanted {
		k.do("init", "--separate-git-dir", wanted)
		k.note("init --separate-git-dir")
		k.result.Update(value.NewDict("git_dir_before", now, "git_dir_now", wanted))
	}
}

func (k *checkout) discardChanges() {
	if k.Bare || k.ask("status", "--porcelain", "--untracked-files=no") == "" {
		return
	}
	message := "Local modifications exist in the destination: " + k.Dest
	if !k.Force {
		k.err = module.Failf("%s (force=no).", message)
		return
	}
	k.do("reset", "--hard", "HEAD")
	k.note("reset")
	k.result.Set("msg", message)
}

func (k *checkout) pointRemote() {
	plain := func(address string) string { return filepath.Clean(strings.TrimPrefix(address, "file://")) }
	now := k.try("config", "--get", "remote."+k.Remote+".url")
	moved := plain(now) != plain(k.Repo)
	k.result.Set("remote_url_changed", moved)
	if moved {
		verb := "set-url"
		if now == "" {
			verb = "add"
		}
		k.do("remote", verb, "--", k.Remote, k.Repo)
		k.note("remote " + verb)
	}
}
