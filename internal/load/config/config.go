// Package config reads ansible.cfg and the ANSIBLE_* environment variables.
package config

import (
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// Config holds the settings that the core uses, by the names in settings.tsv. The rest are read
// with Setting. Flags overwrite these fields.
type Config struct {
	World
	File     string   // the ansible.cfg that was read, if any
	Warnings []string // about the configuration itself

	MayDebug bool // the command is one that the task debugger may stop

	RejectedModules []string // from the file of plugin_filters_cfg

	AllowBrokenConditionals bool     `setting:"ALLOW_BROKEN_CONDITIONALS"`
	AnyErrorsFatal          bool     `setting:"ANY_ERRORS_FATAL"`
	CollectionsPaths        []string `setting:"COLLECTIONS_PATHS"`
	Debugger                bool     `setting:"ENABLE_TASK_DEBUGGER"`
	DiffAlways              bool     `setting:"DIFF_ALWAYS"`
	DuplicateKeys           string   `setting:"DUPLICATE_YAML_DICT_KEY"`
	ErrorOnMissingHandler   bool     `setting:"ERROR_ON_MISSING_HANDLER"`
	ForceHandlers           bool     `setting:"DEFAULT_FORCE_HANDLERS"`
	Forks                   int      `setting:"DEFAULT_FORKS"`
	MaxDiffSize             int      `setting:"MAX_FILE_SIZE_FOR_DIFF"`
	Gathering               string   `setting:"DEFAULT_GATHERING"`
	HashBehaviour           string   `setting:"DEFAULT_HASH_BEHAVIOUR"`
	PlaybookVarsRoot        string   `setting:"PLAYBOOK_VARS_ROOT"`
	InjectFacts             bool     `setting:"INJECT_FACTS_AS_VARS"`
	InvalidKeywordFails     bool     `setting:"INVALID_TASK_ATTRIBUTE_FAILED"`
	ModulePaths             []string `setting:"DEFAULT_MODULE_PATH"`
	NoLog                   bool     `setting:"DEFAULT_NO_LOG"`
	PollInterval            int      `setting:"DEFAULT_POLL_INTERVAL"`
	Precedence              []string `setting:"VARIABLE_PRECEDENCE"`
	PrivateRoleVars         bool     `setting:"DEFAULT_PRIVATE_ROLE_VARS"`
	RolesPaths              []string `setting:"DEFAULT_ROLES_PATH"`
	RunTags                 []string `setting:"TAGS_RUN"`
	SkipTags                []string `setting:"TAGS_SKIP"`
	Strategy                string   `setting:"DEFAULT_STRATEGY"`
	TaskTimeout             int      `setting:"TASK_TIMEOUT"`
	VarsPlugins             []string `setting:"VARIABLE_PLUGINS_ENABLED"`
	Verbosity               int      `setting:"DEFAULT_VERBOSITY"`
	YAMLExtensions          []string `setting:"YAML_FILENAME_EXTENSIONS"`

	Inventory  Inventory
	Connection Connection
	Become     Become
	FactCache  FactCache
	Display    Display

	settings map[string]*Setting
	ordered  []*Setting
	ini      iniFile
	refusals []error // restrictions that cannot be obeyed
}

// Inventory settings say where hosts come from.
type Inventory struct {
	Sources         []string `setting:"DEFAULT_HOST_LIST"`
	Plugins         []string `setting:"INVENTORY_ENABLED"`
	YAMLExtensions  []string `setting:"yaml.yaml_extensions"`
	IgnoreSuffixes  []string `setting:"INVENTORY_IGNORE_EXTS"`
	IgnorePatterns  []string `setting:"INVENTORY_IGNORE_PATTERNS"`
	AnyUnparsedFail bool     `setting:"INVENTORY_ANY_UNPARSED_IS_FAILED"`
	UnparsedFails   bool     `setting:"INVENTORY_UNPARSED_IS_FAILED"`
	UnparsedWarning bool     `setting:"INVENTORY_UNPARSED_WARNING"`
	PatternMismatch string   `setting:"HOST_PATTERN_MISMATCH"`
	UseExtraVars    bool     `setting:"constructed.use_extra_vars"`
	ScriptStderr    bool     `setting:"script.always_show_stderr"`
	GroupNames      string   `setting:"TRANSFORM_INVALID_GROUP_CHARS"`
}

// Connection settings apply where no keyword or variable says otherwise.
type Connection struct {
	Type                 string `setting:"DEFAULT_TRANSPORT"`
	User                 string `setting:"DEFAULT_REMOTE_USER"`
	Port                 int    `setting:"DEFAULT_REMOTE_PORT"`
	PrivateKeyFile       string `setting:"DEFAULT_PRIVATE_KEY_FILE"`
	PrivateKey           string `setting:"ssh.private_key"`
	PrivateKeyPassphrase string `setting:"ssh.private_key_passphrase"`
	HostKeyChecking      bool   `setting:"ssh.host_key_checking"`
	Timeout              int    `setting:"ssh.timeout"`
	Retries              int    `setting:"ssh.reconnection_retries"`
	SSHArgs              string `setting:"ssh.ssh_args"`
	SSHCommonArgs        string `setting:"ssh.ssh_common_args"`
	SSHExtraArgs         string `setting:"ssh.ssh_extra_args"`
	SSHExecutable        string `setting:"ssh.ssh_executable"`
	Executable           string `setting:"DEFAULT_EXECUTABLE"`
	AsyncDir             string `setting:"sh.async_dir"`
	Password             string // from a prompt or a file
}

// Become settings apply where no keyword or variable says otherwise.
type Become struct {
	Enabled       bool   `setting:"DEFAULT_BECOME"`
	Method        string `setting:"DEFAULT_BECOME_METHOD"`
	AllowSameUser bool   `setting:"BECOME_ALLOW_SAME_USER"`
	User          string // from a flag; each method has settings of its own below that
	Password      string // from a prompt or a file
}

// FactCache settings say where facts outlive a run.
type FactCache struct {
	Plugin  string `setting:"CACHE_PLUGIN"`
	Timeout int    `setting:"CACHE_PLUGIN_TIMEOUT"`
}

// Display settings shape the terminal report.
type Display struct {
	StdoutCallback    string   `setting:"DEFAULT_STDOUT_CALLBACK"`
	Callbacks         []string `setting:"CALLBACKS_ENABLED"`
	ForceColor        bool     `setting:"ANSIBLE_FORCE_COLOR"`
	NoColor           bool     `setting:"ANSIBLE_NOCOLOR"`
	LogPath           string   `setting:"DEFAULT_LOG_PATH"`
	LogVerbosity      int      `setting:"LOG_VERBOSITY"`
	Args              bool     `setting:"DISPLAY_ARGS_TO_STDOUT"`
	Deprecations      bool     `setting:"DEPRECATION_WARNINGS"`
	DiffContext       int      `setting:"DIFF_CONTEXT"`
	VerboseToStderr   bool     `setting:"VERBOSE_TO_STDERR"`
	CheckModeMarkers  bool     `setting:"default.check_mode_markers"`
	FailedToStderr    bool     `setting:"default.display_failed_stderr"`
	OKHosts           bool     `setting:"default.display_ok_hosts"`
	SkippedHosts      bool     `setting:"default.display_skipped_hosts"`
	ResultFormat      string   `setting:"default.result_format"`
	ResultIndent      int      `setting:"default.result_indentation"`
	CustomStats       bool     `setting:"default.show_custom_stats"`
	PerHostStart      bool     `setting:"default.show_per_host_start"`
	TaskPathOnFailure bool     `setting:"default.show_task_path_on_failure"`
}

// A Setting is one row of settings.tsv with the value that it has in this run.
type Setting struct {
	Name, Type  string
	Env, Keys   []string
	Value       value.Value
	Default     value.Value
	Origin      string // "default", the file's path, or "env: NAME"
	Unsupported bool
}

// IsSet reports whether the user gave the setting a value.
func (s *Setting) IsSet() bool { return s.Origin != "default" }

// Settings returns every setting, in the table's order.
func (c *Config) Settings() []*Setting { return c.ordered }

// Setting returns the value of the setting that ansible-config calls name.
func (c *Config) Setting(name string) (value.Value, bool) {
	if setting, ok := c.settings[name]; ok {
		return setting.Value, true
	}
	return nil, false
}

// IsSet reports whether the user gave the named setting a value.
func (c *Config) IsSet(name string) bool { return c.settings[name] != nil && c.settings[name].IsSet() }

// Text returns a setting as text; one with no value gives "".
func (c *Config) Text(name string) string {
	if v, _ := c.Setting(name); v != nil {
		return value.Str(v)
	}
	return ""
}

// Bool returns a boolean setting.
func (c *Config) Bool(name string) bool {
	v, _ := c.Setting(name)
	return value.Truth(v)
}

// List returns a setting that is a list of names or paths.
func (c *Config) List(name string) []string {
	v, _ := c.Setting(name)
	list, _ := v.(*value.List)
	texts := make([]string, list.Len())
	for i, item := range list.All() {
		texts[i] = value.Str(item)
	}
	return texts
}

// Written returns the key by which ansible.cfg sets a setting, without its section, and its place.
func (c *Config) Written(setting *Setting) (key string, pos fault.Pos, found bool) {
	for _, full := range slices.Backward(setting.Keys) {
		if v, ok := c.ini.get(full); ok {
			return full[strings.LastIndex(full, ".")+1:], v.pos, true
		}
	}
	return "", fault.Pos{}, false
}

// FileValue returns a key of ansible.cfg that the table cannot list, such as a Galaxy server's.
func (c *Config) FileValue(section, key string) (string, bool) {
	v, ok := c.ini.get(section + "." + key)
	return v.text, ok
}
