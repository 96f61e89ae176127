package git

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/host/module"
)

type kind int

const (
	other kind = iota // a commit, or a ref that only the refspec brings
	branch
	tag
)

// A target is what version means to the remote.
type target struct {
	kind         kind
	name, commit string
	gone         bool // a branch that the remote no longer has
}

// resolve asks the remote. HEAD means the branch that is checked out, if there is one.
func (k *checkout) resolve(fresh bool) target {
	name := k.Version
	if name == "HEAD" && !fresh {
		name = cmp.Or(k.try("symbolic-ref", "--quiet", "--short", "HEAD"),
			strings.TrimPrefix(k.try("symbolic-ref", "--quiet", "--short", "refs/remotes/"+k.Remote+"/HEAD"), k.Remote+"/"), name)
	}
	refs := map[string]string{}
	for line := range strings.Lines(k.ask("ls-remote", "--", k.Repo, "HEAD", "refs/heads/"+name, "refs/tags/"+name, "refs/tags/"+name+"^{}")) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs[ref] = commit
	}
	switch {
	case name == "HEAD":
		return target{kind: branch, name: name, commit: refs[name]}
	case refs["refs/heads/"+name] != "":
		return target{kind: branch, name: name, commit: refs["refs/heads/"+name]}
	case k.Version == "HEAD" && !k.Bare:
		return k.lastSeen(name)
	case refs["refs/tags/"+name] != "":
		return target{kind: tag, name: name, commit: cmp.Or(refs["refs/tags/"+name+"^{}"], refs["refs/tags/"+name])}
	}
	return target{kind: other, name: name, commit: name}
}

// lastSeen returns where a branch that the remote lacks was when last fetched.
func (k *checkout) lastSeen(name string) target {
	commit := k.try("rev-parse", "--verify", "--quiet", "refs/remotes/"+k.Remote+"/"+name)
	if commit == "" && k.err == nil {
		k.err = module.Failf("Failed to checkout branch %s: %s has no such branch", name, k.Remote)
	}
	return target{kind: branch, name: name, commit: commit, gone: true}
}

// advance brings the checkout to the target.
func (k *checkout) advance(wanted target, fresh bool) {
	if k.Depth > 0 && wanted.kind == other && k.Refspec == "" {
		k.call.Warn("Ignoring depth argument. Shallow clones are only available for HEAD, branches, tags or in combination with refspec.")
		k.Depth = 0
	}
	if fresh {
		k.clone(wanted)
	}
	if !fresh || k.Refspec != "" {
		k.fetch(wanted)
	}
	revision := wanted.commit
	if wanted.kind == tag {
		revision = "refs/tags/" + wanted.name
	} else if wanted.kind == branch && wanted.name != "HEAD" && !k.Bare {
		revision = "refs/remotes/" + k.Remote + "/" + wanted.name
	}
	k.verify(revision, wanted.kind)
	if k.Bare || k.err != nil {
		return
	}
	switch {
	case wanted.name == "HEAD" && fresh:
		if k.VerifyCommit {
			k.do("reset", "--hard", "HEAD")
		}
	case wanted.kind == branch && wanted.name != "HEAD":
		k.switchBranch(wanted.name, revision, fresh)
	default:
		k.do("checkout", "--force", revision, "--")
	}
	if k.err != nil {
		k.err = module.Failf("Failed to checkout %s: %w", k.Version, k.err)
	}
	k.updateSubmodules()
}

// switchBranch fails as Ansible does where a branch that is new to a full checkout would overwrite untracked files.
func (k *checkout) switchBranch(name, revision string, fresh bool) {
	args := []string{"checkout"}
	known := k.Version == "HEAD" || k.try("rev-parse", "--verify", "--quiet", "refs/heads/"+name) != ""
	if known || fresh || k.Force || k.Depth > 0 {
		args = append(args, "--force")
	}
	k.do(append(args, "-B", name, revision, "--")...)
}

func (k *checkout) clone(wanted target) {
	args := []string{"clone"}
	add := func(on bool, flags ...string) {
		if on {
			args = append(args, flags...)
		}
	}
	add(k.Bare, "--bare")
	add(!k.Bare, "--origin", k.Remote)
	add(k.VerifyCommit && !k.Bare, "--no-checkout")
	add(k.Depth > 0, fmt.Sprint("--depth=", k.Depth))
	add(k.SingleBranch, "--single-branch")
	narrow := k.Depth > 0 || k.SingleBranch
	add(narrow && wanted.kind != other && wanted.name != "HEAD", "--branch", wanted.name)
	add(k.Reference != "", "--reference", k.call.Expand(k.Reference))
	add(k.SeparateGitDir != "", "--separate-git-dir", k.SeparateGitDir)
	k.do(append(args, "--", k.Repo, k.Dest)...)
	k.note("clone")
	if k.Bare && k.Remote != "origin" {
		k.do("remote", "add", "--", k.Remote, k.Repo)
	}
}

func (k *checkout) fetch(wanted target) {
	args := []string{"fetch", "--tags"}
	if k.Depth > 0 {
		args = []string{"fetch", fmt.Sprint("--depth=", k.Depth)}
	}
	if k.Force || k.Bare {
		args = append(args, "--force")
	}
	args = append(args, k.Remote)
	if k.Refspec != "" { // first, as that is what FETCH_HEAD then means
		args = append(args, k.Refspec)
	}
	k.do(slices.Concat(args, k.usualRefspecs(), k.refspecsFor(wanted))...)
}

// usualRefspecs returns what is fetched whatever the version. It is the clone's own setting,
// and not single_branch, that says which branches a checkout follows.
func (k *checkout) usualRefspecs() []string {
	switch {
	case k.Depth > 0:
		return nil
	case k.Bare: // which has no such setting
		return []string{"+refs/heads/*:refs/heads/*"}
	case k.Refspec != "":
		return nil
	}
	return strings.Fields(k.try("config", "--get-all", "remote."+k.Remote+".fetch"))
}

// refspecsFor returns what brings the target, which the usual refspecs may not cover.
func (k *checkout) refspecsFor(wanted target) []string {
	branches := "refs/remotes/" + k.Remote + "/"
	if k.Bare {
		branches = "refs/heads/"
	}
	switch {
	case wanted.gone && k.Depth == 0:
		return nil
	case wanted.name == "HEAD":
		return []string{"HEAD"}
	case wanted.kind == branch:
		return []string{"+refs/heads/" + wanted.name + ":" + branches + wanted.name}
	case wanted.kind == tag && k.Depth > 0: // otherwise all tags come
		return []string{"+refs/tags/" + wanted.name + ":refs/tags/" + wanted.name}
	}
	return nil
}

// verify comes before the checkout, so that nothing unsigned reaches the working tree.
func (k *checkout) verify(revision string, of kind) {
	if !k.VerifyCommit || k.err != nil {
		return
	}
	verb := "verify-commit"
	if of == tag && k.try("cat-file", "-t", revision) == "tag" {
		verb = "verify-tag"
	}
	output, err := k.call.MustQuery(k.command([]string{verb, "--raw", revision}))
	if err != nil {
		k.err = module.Failf("Failed to verify GPG signature of commit/tag %q: %w", k.Version, err)
		return
	}
	for line := range strings.Lines(output.Stderr) {
		// The last field is the primary key, whichever subkey signed.
		if fields := strings.Fields(line); len(fields) > 2 && fields[1] == "VALIDSIG" && slices.Contains(k.Signers, fields[len(fields)-1]) {
			return
		}
	}
	if len(k.Signers) > 0 {
		k.err = errors.New("the key that signed " + k.Version + " is not in gpg_allowlist")
	}
}
