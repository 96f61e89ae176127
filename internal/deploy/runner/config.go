package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/vault"
)

// configFile returns the artifact's ansible.cfg: the one at its root, or else the nearest to the playbook. It may be "".
func (s *session) configFile() string {
	dirs := []string{"."}
	for dir := filepath.Dir(s.params.Playbook); dir != "."; dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		if path := filepath.Join(s.root, dir, "ansible.cfg"); exists(path) {
			return path
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// replacedKeys returns the keys of ansible.cfg that the job has something in place of, or is told to ignore.
func (s *session) replacedKeys() []string {
	keys := slices.Clone(s.params.IgnoredSettings)
	keys = append(keys, "inventory")
	if s.params.SSHKeySecret != "" {
		keys = append(keys, "private_key_file")
	}
	if s.params.VaultPasswordSecret != "" {
		keys = append(keys, "vault_password_file", "vault_identity_list", "vault_id_match")
	}
	if s.params.BecomePasswordSecret != "" {
		keys = append(keys, "become_password_file")
	}
	return keys
}

// readConfig reads the artifact's settings, in a world that owes nothing to the worker's environment.
func (s *session) readConfig() (*config.Config, error) {
	file := s.configFile()
	world := config.World{WorkDir: s.root, Environ: []string{"HOME=" + s.home(), "TMPDIR=" + filepath.Join(s.dir, "tmp")}}
	if file != "" {
		world.WorkDir = filepath.Dir(file)
	}
	for _, name := range []string{"PATH", "TZ", "LANG"} {
		if text, ok := s.settings.LookupEnv(name); ok {
			world.Environ = append(world.Environ, name+"="+text)
		}
	}
	cfg, err := config.LoadFile(world, file, s.replacedKeys()...)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(s.checkReach(cfg), cfg.CheckRestrictions()); err != nil {
		return nil, err
	}
	if python := cfg.Describe("INTERPRETER_PYTHON"); !python.IsSet() {
		python.Value = "auto_silent"
		python.Origin = "deploy"
	}
	return cfg, nil
}

func (s *session) home() string { return filepath.Join(s.dir, "home") }

func isWithin(dir, path string) bool {
	name, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(name)
}

// checkReach refuses the settings that name something outside the artifact, which another worker may not have.
func (s *session) checkReach(cfg *config.Config) error {
	var refusals []error
	refused := map[string]bool{}
	for _, setting := range cfg.Settings() {
		key, pos, written := cfg.Written(setting)
		if !written || refused[key] {
			continue
		}
		for _, path := range pathsIn(cfg, setting) {
			if !s.mayReach(setting, path) {
				refused[key] = true
				shown := strings.Replace(path, s.home(), "~", 1)
				if relative, _ := filepath.Rel(cfg.WorkDir, shown); isWithin(s.scratch.Dir, shown) {
					shown = relative
				}
				refusals = append(refusals, fault.At(pos, "%s names %s, which is outside the artifact: change it, or add it to the param ignore_settings", key, shown))
				break
			}
		}
	}
	return errors.Join(refusals...)
}

func (s *session) mayReach(setting *config.Setting, path string) bool {
	defaults, _ := setting.Default.(*value.List)
	if isWithin(s.unpacked(), path) || path == os.DevNull || slices.Contains(defaults.Items(), value.Value(path)) {
		return true
	}
	// The run has a home of its own. It is empty, so it serves only for what is written.
	written := []string{"ANSIBLE_HOME", "DEFAULT_LOCAL_TMP", "DEFAULT_LOG_PATH", "CACHE_PLUGIN_CONNECTION",
		"RETRY_FILES_SAVE_PATH", "PERSISTENT_CONTROL_PATH_DIR", "GALAXY_CACHE_DIR"}
	return isWithin(s.home(), path) && slices.Contains(written, setting.Name)
}

// pathsIn returns the files and folders on the controller that a setting names.
func pathsIn(cfg *config.Config, setting *config.Setting) (paths []string) {
	text := cfg.Text(setting.Name)
	switch name := setting.Name; {
	case text == "":
	case setting.Type == "pathspec" || setting.Type == "pathlist":
		return cfg.List(name)
	case setting.Type == "path",
		name == "CACHE_PLUGIN_CONNECTION" && !strings.HasSuffix(cfg.FactCache.Plugin, "memory") && !strings.Contains(text, ":"), // or it is a server
		name == "SSH_AGENT" && text != "none" && text != "auto",
		strings.HasPrefix(name, "ssh.") && strings.HasSuffix(name, "_executable") && strings.Contains(text, "/"):
		paths = []string{text}
	case name == "DEFAULT_VAULT_IDENTITY_LIST":
		for _, identity := range cfg.List(name) {
			_, from, _ := config.SplitVaultID(identity)
			paths = append(paths, from)
		}
	case strings.HasPrefix(name, "ssh.ssh_") && strings.HasSuffix(name, "_args"):
		paths = filesInSSHArgs(text)
	}
	for i := range paths {
		paths[i] = cfg.Abs(paths[i])
	}
	return paths
}

// filesInSSHArgs returns the files that ssh is told to read.
func filesInSSHArgs(args string) (paths []string) {
	words, _ := shlex.Split(args) // the connection reports what cannot be read
	for i, word := range words {
		if len(word) < 2 || word[0] != '-' {
			continue
		}
		operand := word[2:]
		if operand == "" && i+1 < len(words) {
			operand = words[i+1]
		}
		option := strings.FieldsFunc(operand, func(r rune) bool { return r == '=' || r == ' ' || r == '"' })
		switch {
		case word[1] == 'F' || word[1] == 'i':
			paths = append(paths, operand)
		case word[1] == 'o' && len(option) > 1 && strings.HasSuffix(strings.ToLower(option[0]), "file"):
			paths = append(paths, option[1:]...)
		}
	}
	return paths
}

// applyParams lays the job's params and the worker's settings over the artifact's.
func (s *session) applyParams(cfg *config.Config) (err error) {
	cfg.Forks = cmp.Or(s.params.Forks, cfg.Forks)
	given := func(param string) bool {
		_, ok := s.Job.Params[param]
		return ok
	}
	if given("tags") {
		cfg.RunTags = s.params.Tags
	}
	if given("skip_tags") {
		cfg.SkipTags = s.params.SkipTags
	}
	if given("become") {
		cfg.Become.Enabled = s.params.Become
	}
	cfg.CollectionsPaths = append(filepath.SplitList(s.settings.CollectionsPath), cfg.CollectionsPaths...)
	// With part of its inventory missing, a deploy would configure a balancer without those hosts.
	cfg.Inventory.UnparsedFails = true
	cfg.Inventory.AnyUnparsedFail = cfg.Inventory.AnyUnparsedFail || !cfg.IsSet("INVENTORY_ANY_UNPARSED_IS_FAILED")
	if name := s.params.SSHKeySecret; name != "" {
		cfg.Connection.PrivateKey = strings.ReplaceAll(s.secrets[name], "\r\n", "\n") + "\n" // in memory only
	}
	if len(cfg.Display.Callbacks) > 0 {
		s.watcher.warn("A deploy runs none of the callbacks that ansible.cfg enables. See `fixpoint logs`, and the descriptor's callbacks.")
	}
	if err := s.readPasswords(cfg); err != nil {
		return err
	}
	return s.trustHostKeys(cfg)
}

// readPasswords takes each from its secret or, without one, from the file in the artifact that ansible.cfg names.
func (s *session) readPasswords(cfg *config.Config) error {
	var failures []error
	read := func(path, id string) string {
		if path == "" {
			return ""
		} else if !exists(path) {
			s.watcher.warn(fmt.Sprintf("ansible.cfg names the password file %s, which is not in the artifact. Give the password as a secret.", path))
			return ""
		}
		password, err := vault.Keyring{}.ReadPassword(path, id, cfg.Prepare)
		failures = append(failures, err)
		s.hidden.Values().Add(password)
		return password
	}
	cfg.Connection.Password = read(cfg.Text("CONNECTION_PASSWORD_FILE"), "")
	cfg.Become.Password = cmp.Or(s.secrets[s.params.BecomePasswordSecret], read(cfg.Text("BECOME_PASSWORD_FILE"), ""))
	s.keyring = vault.Keyring{MatchID: cfg.Bool("DEFAULT_VAULT_ID_MATCH")}
	add := func(id, password string) {
		if password != "" {
			s.keyring.Secrets = append(s.keyring.Secrets, vault.Secret{ID: id, Password: password})
		}
	}
	add(vault.DefaultID, strings.TrimSpace(s.secrets[s.params.VaultPasswordSecret]))
	for _, identity := range append(cfg.List("DEFAULT_VAULT_IDENTITY_LIST"), cfg.Text("DEFAULT_VAULT_PASSWORD_FILE")) {
		if label, from, _ := config.SplitVaultID(identity); from != "" {
			label = cmp.Or(label, cfg.Text("DEFAULT_VAULT_IDENTITY"))
			add(label, read(cfg.Abs(from), label))
		}
	}
	return errors.Join(failures...)
}

// trustHostKeys gives the run a copy of the worker's known hosts, so that no key that a project lets
// in unchecked is added to them. It is in the run's home, where the way to a jump host finds it too.
func (s *session) trustHostKeys(cfg *config.Config) error {
	dir := filepath.Join(s.home(), ".ssh")
	known, err := os.ReadFile(s.settings.KnownHosts)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !cfg.Connection.HostKeyChecking && !s.settings.InsecureIgnoreHostKey {
		s.watcher.warn("ansible.cfg turns host_key_checking off. To check the keys, add it to the param ignore_settings.")
	}
	var sshConfig []byte
	if s.settings.InsecureIgnoreHostKey {
		cfg.Connection.HostKeyChecking = false
		known = nil
	}
	if !cfg.Connection.HostKeyChecking {
		sshConfig = []byte("StrictHostKeyChecking no\n")
	}
	path := filepath.Join(dir, "known_hosts")
	if !cfg.IsSet("ssh.ssh_args") {
		cfg.Connection.SSHArgs = "" // the default would leave a master connection behind
	}
	// The system's ssh does not go by HOME.
	cfg.Connection.SSHArgs += " -o " + shlex.Quote(`UserKnownHostsFile="`+strings.ReplaceAll(path, "%", "%%")+`"`)
	return errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(path, known, 0o600), os.WriteFile(filepath.Join(dir, "config"), sshConfig, 0o600))
}
