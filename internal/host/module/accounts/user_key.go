package accounts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

type sshKey struct {
	Generate   bool    `arg:"generate_ssh_key" doc:"Give the user an SSH key, unless there is one."`
	Type       string  `arg:"ssh_key_type" default:"rsa" doc:"The type of key."`
	Bits       int     `arg:"ssh_key_bits" doc:"The size of the key."`
	File       string  `arg:"ssh_key_file,path" doc:"Where it goes, from the home folder; .ssh/id_TYPE by default."`
	KeyComment *string `arg:"ssh_key_comment" doc:"The key's comment."`
	Passphrase string  `arg:"ssh_key_passphrase,nolog" doc:"The key's passphrase."`
}

func (k sshKey) ensureKey(c *module.Call, user change.UserState, force bool, result *value.Dict) error {
	path := cmp.Or(k.File, ".ssh/id_"+k.Type)
	if !filepath.IsAbs(path) {
		if !c.Exists(user.Home) && !c.CheckMode() {
			return module.Failf("User %s home directory does not exist", user.Name)
		}
		path = filepath.Join(user.Home, path)
	}
	result.Set("ssh_key_file", path)
	missing := !c.Exists(path) && !c.Exists(path+".pub")
	if force || missing {
		if err := k.generate(c, user, path); err != nil {
			return err
		}
		if c.Simulated() {
			result.Update(value.NewDict("ssh_fingerprint", nil, "ssh_public_key", nil))
			if !c.CheckMode() {
				result.Update(value.NewDict("ssh_fingerprint", value.Unknown{}, "ssh_public_key", value.Unknown{}))
			}
			return nil
		}
	}
	output, err := c.Query(c.Tool("ssh-keygen", "-l", "-f", path))
	result.Set("ssh_fingerprint", strings.TrimSpace(cmp.Or(output.Stdout, output.Stderr)))
	result.Set("ssh_public_key", nil)
	if public, err := c.ReadFile(path + ".pub"); err == nil {
		result.Set("ssh_public_key", strings.TrimSpace(string(public)))
	}
	return err
}

// generate makes the key aside, so that the old one is kept if ssh-keygen fails.
func (k sshKey) generate(c *module.Call, user change.UserState, path string) error {
	owned := system.Attributes{Owner: strconv.Itoa(user.UID), Group: strconv.Itoa(user.GID), Mode: 0o700}
	if _, err := c.MakeDirs(filepath.Dir(path), owned); err != nil {
		return err
	}
	scratch, err := c.ScratchDir()
	if err != nil {
		return err
	}
	comment := *cmp.Or(k.KeyComment, new("ansible-generated on "+c.Uname().Node))
	command := c.Tool("ssh-keygen", "-q", "-t", k.Type, "-C", comment, "-f", scratch+"/key")
	if k.Bits > 0 {
		command.Args = append(command.Args, "-b", strconv.Itoa(k.Bits))
	}
	// Without a terminal it reads the passphrase, twice, from standard input.
	command.Stdin = strings.NewReader(strings.Repeat(k.Passphrase+"\n", 2))
	command.Env = append(command.Env, "DISPLAY=", "SSH_ASKPASS_REQUIRE=never")
	command.Description = fmt.Sprintf("ssh-keygen -t %s -f %s", k.Type, path)
	if output, err := c.MustEffect(command); err != nil || output.Simulated {
		return err
	}
	for suffix, mode := range map[string]int{"": 0o600, ".pub": 0o644} {
		content, err := c.ContentOf(scratch + "/key" + suffix)
		if err != nil {
			return err
		}
		owned.Mode = mode
		if _, err := c.WriteFile(path+suffix, content, system.WriteOptions{Attributes: owned}); err != nil {
			return err
		}
	}
	return nil
}
