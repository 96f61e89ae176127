package archive

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/shlex"
)

// Synchronize runs rsync, on the controller or the delegate. The controller has put the host into src or dest.
type Synchronize struct {
	Src  string `arg:"src,required" doc:"What to copy. With a trailing slash, only a folder's contents."`
	Dest string `arg:"dest,required" doc:"Where to."`
	Mode string `arg:"mode" default:"push" choices:"pull,push" doc:"To the host, or from it."`

	Archive   bool  `arg:"archive" default:"true" doc:"Turn on the next six options, and copy devices."`
	Recursive *bool `arg:"recursive" doc:"Copy subfolders."`
	Links     *bool `arg:"links" doc:"Copy links as links."`
	Perms     *bool `arg:"perms" doc:"Keep permissions."`
	Times     *bool `arg:"times" doc:"Keep times."`
	Owner     *bool `arg:"owner" doc:"Keep owners."`
	Group     *bool `arg:"group" doc:"Keep groups."`

	Checksum     bool     `arg:"checksum" default:"false" doc:"Compare content, not size and time."`
	Compress     bool     `arg:"compress" default:"true" doc:"Compress on the way."`
	CopyLinks    bool     `arg:"copy_links" default:"false" doc:"Copy what links point to."`
	DelayUpdates bool     `arg:"delay_updates" default:"true" doc:"Put all files in place at the end."`
	Delete       bool     `arg:"delete" default:"false" doc:"Remove from dest what src lacks."`
	Dirs         bool     `arg:"dirs" default:"false" doc:"Copy folders without their contents."`
	ExistingOnly bool     `arg:"existing_only" default:"false" doc:"Make no new files."`
	Partial      bool     `arg:"partial" default:"false" doc:"Keep a file that arrived in part."`
	LinkDest     []string `arg:"link_dest,path" doc:"Folders whose files are hard-linked where they are the same."`
	Options      []string `arg:"rsync_opts" default:"" doc:"More arguments for rsync."`
	RemoteRsync  string   `arg:"rsync_path" doc:"The command that starts rsync on the host."`
	Timeout      int      `arg:"rsync_timeout" default:"0" doc:"Seconds that rsync may stay idle."`

	Port          int    `arg:"dest_port" doc:"The host's SSH port."`
	PrivateKey    string `arg:"private_key,path" doc:"The SSH key to use."`
	SetRemoteUser bool   `arg:"set_remote_user" default:"true" doc:"Log in as the task's user."`
	UseSSHArgs    bool   `arg:"use_ssh_args" default:"false" doc:"Pass on the connection's arguments for ssh."`
	VerifyHost    bool   `arg:"verify_host" default:"false" doc:"Check the host's key."`
	Multiplexing  bool   `arg:"ssh_connection_multiplexing" default:"false" doc:"Let ssh share a connection."`

	Rsync    string `arg:"_local_rsync_path,path" default:"rsync" doc:"Set by the controller: ansible_rsync_path."`
	SSHArgs  string `arg:"_ssh_args" doc:"Set by the controller: the connection's arguments for ssh."`
	Shell    string `arg:"_rsh" doc:"Set by the controller: the command that enters a container, in place of ssh."`
	Password string `arg:"_local_rsync_password,nolog" doc:"Set by the controller: the login's password."`
}

const changeMark = "<<CHANGED>>"

// Run implements module.Module.
func (m Synchronize) Run(c *module.Call) (any, error) {
	if strings.HasPrefix(m.Src, "rsync://") && strings.HasPrefix(m.Dest, "rsync://") {
		return nil, errors.New("either src or dest must be a local path")
	}
	args, err := m.flags(c)
	if err != nil {
		return nil, err
	}
	if c.Simulated() { // rsync is its own simulation
		args = append(args, "--dry-run")
	}
	command := system.Command{Args: append(args, "--out-format="+changeMark+"%i %n%L", "--", c.Expand(m.Src), c.Expand(m.Dest))}
	if m.Password != "" {
		command.Args = append([]string{"sshpass", "-e"}, command.Args...)
		command.Env = []string{"SSHPASS=" + m.Password}
	}
	command.Args[0], err = c.FindProgram(command.Args[0])
	if err != nil {
		return nil, err
	}
	output, err := c.MustQuery(command)
	result := value.NewDict("cmd", shlex.Join(command.Args), "rc", output.Code)
	if err != nil && c.Simulated() && !c.CheckMode() {
		return result, errors.Join(err, system.ErrUnknown) // it cannot see what the plan has made
	} else if err != nil {
		return result, err
	}
	// Against link_dest, a file that only had to be linked is listed with a dot.
	changes := strings.Count(output.Stdout, changeMark)
	if len(m.LinkDest) > 0 {
		changes -= strings.Count(output.Stdout, changeMark+".")
	}
	if changes > 0 {
		c.Record(change.Change{Kind: change.Effect, Name: "rsync " + m.Src + " " + m.Dest})
	}
	listing := strings.ReplaceAll(output.Stdout, changeMark, "")
	c.AddDiff("prepared", listing)
	lines := strings.FieldsFunc(listing, func(c rune) bool { return c == '\n' })
	result.Update(value.NewDict("msg", listing, "stdout_lines", value.ListOf(lines)))
	return result, nil
}

func (m Synchronize) flags(c *module.Call) ([]string, error) {
	args := []string{m.Rsync}
	add := func(on bool, flags ...string) {
		if on {
			args = append(args, flags...)
		}
	}
	add(m.DelayUpdates, "--delay-updates", "-F")
	add(m.Compress, "--compress")
	add(m.Timeout > 0, fmt.Sprint("--timeout=", m.Timeout))
	add(m.Delete, "--delete-after")
	add(m.ExistingOnly, "--existing")
	add(m.Checksum, "--checksum")
	add(m.CopyLinks, "--copy-links")
	add(m.Archive, "--archive")
	for i, given := range []*bool{m.Recursive, m.Links, m.Perms, m.Times, m.Owner, m.Group} {
		name := []string{"recursive", "links", "perms", "times", "owner", "group"}[i]
		add(given != nil && *given && !m.Archive, "--"+name)
		add(given != nil && !*given && m.Archive, "--no-"+name)
	}
	add(m.Dirs, "--dirs")
	shell, err := m.shell()
	add(m.Shell != "", "--blocking-io")
	add(shell != "", "--rsh="+shell)
	add(m.RemoteRsync != "", "--rsync-path="+m.RemoteRsync)
	add(true, m.Options...)
	add(m.Partial, "--partial")
	add(len(m.LinkDest) > 0, "-H", "-vv")
	for _, folder := range m.LinkDest {
		path, _ := filepath.Abs(c.ExpandUser(folder))
		add(true, "--link-dest="+path)
	}
	return args, err
}

// shell returns how rsync reaches the other side, or "" if it needs no ssh.
func (m Synchronize) shell() (string, error) {
	isRemote := func(path string) bool {
		first, _, _ := strings.Cut(path, "/")
		return strings.Contains(first, ":") && !strings.HasPrefix(path, "rsync://")
	}
	if m.Shell != "" || !isRemote(m.Src) && !isRemote(m.Dest) {
		return m.Shell, nil
	}
	words := []string{"ssh"}
	if !m.Multiplexing {
		words = append(words, "-S", "none")
	}
	if m.PrivateKey != "" {
		words = append(words, "-i", m.PrivateKey)
	}
	if m.Port != 0 {
		words = append(words, "-o", fmt.Sprint("Port=", m.Port))
	}
	if !m.VerifyHost {
		words = append(words, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	}
	extra, err := shlex.Split(m.SSHArgs)
	return shlex.Join(append(words, extra...)), err
}
