package vars

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
)

// A Host holds what a run has learnt about one host.
type Host struct {
	Name string

	store     *Store
	inventory atomic.Pointer[inventoryVars]
	readCache sync.Once

	readMissing sync.Once
	missingErr  error
	readGiven   sync.Once
	givenErr    error

	mu         sync.RWMutex
	facts      *value.Dict   // as modules name them; replaced, never changed
	namespaced *value.Dict   // the variable ansible_facts
	included   []*value.Dict // by include_vars, the latest last; other hosts may share them
	set        value.Dict    // by set_fact and register
}

func (h *Host) inventoryVars() (*inventoryVars, error) {
	known := h.inventory.Load()
	if known != nil && known.dir == h.store.dir.Load() && known.generation == h.store.Inventory.Generation() && known.epoch == h.store.epoch.Load() {
		return known, nil
	}
	known, err := h.store.readInventory(h.Name, h.store.PlayDirs())
	if err == nil {
		h.inventory.Store(known)
	}
	return known, err
}

// inventoryVarsFor obeys playbook_vars_root, by which group_vars and host_vars may stand beside a task's own files.
func (h *Host) inventoryVarsFor(task *playbook.Scope) (*inventoryVars, error) {
	root := h.store.Config.PlaybookVarsRoot
	if root == "top" || task == nil {
		return h.inventoryVars()
	}
	dirs := task.Dirs()
	if len(dirs) == 0 {
		dirs = h.store.PlayDirs()
	}
	if root != "all" {
		dirs = dirs[:min(len(dirs), 1)]
	}
	return h.store.readInventory(h.Name, dirs)
}

// InventoryLayers returns what the inventory, group_vars and host_vars say about the host.
func (h *Host) InventoryLayers() (*playbook.Layer, error) {
	known, err := h.inventoryVars()
	if err != nil {
		return nil, err
	}
	return known.layers, nil
}

func (h *Host) loadCache() {
	if h.store.Cache != nil {
		h.readCache.Do(func() { h.replaceFacts(h.store.Cache.Read(h.Name)) })
	}
}

// Facts returns the host's facts under the names that modules gave them.
func (h *Host) Facts() *value.Dict {
	h.loadCache()
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.facts
}

// AddFacts records facts, and writes them to the cache if there is one.
func (h *Host) AddFacts(added *value.Dict) error {
	facts := h.Facts().Copy()
	facts.Update(added)
	h.replaceFacts(facts)
	return h.store.Cache.Write(h.Name, facts)
}

// ClearFacts forgets the host's facts, in the cache too.
func (h *Host) ClearFacts() error {
	h.loadCache()
	h.replaceFacts(nil)
	return h.store.Cache.Remove(h.Name)
}

func (h *Host) replaceFacts(facts *value.Dict) {
	namespaced := Namespace(facts)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.facts, h.namespaced = facts, namespaced
}

// gathered is the fact which says that a play has gathered the others. Only ansible_facts shows it.
const gathered = "_ansible_facts_gathered"

// Namespace returns facts as ansible_facts holds them, without their prefix.
func Namespace(facts *value.Dict) *value.Dict {
	namespaced := value.DictWithRoom(facts.Len())
	for name, v := range facts.Named() {
		if name != "ansible_local" {
			name = strings.TrimPrefix(name, "ansible_")
		}
		namespaced.Set(name, v)
	}
	return namespaced
}

// Include records what include_vars read.
func (h *Host) Include(vars *value.Dict) {
	h.mu.Lock()
	defer h.mu.Unlock()
	const mostFiles = 32 // beyond these, searching them costs more than a copy
	h.included = append(slices.DeleteFunc(h.included, func(known *value.Dict) bool { return known == vars }), vars)
	if len(h.included) > mostFiles || h.store.merges() {
		h.included = []*value.Dict{h.allIncluded()}
	}
}

// allIncluded must not be changed. The caller holds h.mu.
func (h *Host) allIncluded() (all *value.Dict) {
	for _, vars := range h.included {
		all = h.store.Combine(all, vars)
	}
	return all
}

// Set records what set_fact or register made.
func (h *Host) Set(name string, v value.Value) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.set.Set(name, v)
}

// learnt returns the values that the run has given a name: by set_fact, by include_vars and as a fact.
func (h *Host) learnt(name string) (values [3]value.Value, found [3]bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	values[0], found[0] = h.set.Lookup(name)
	for i := len(h.included) - 1; i >= 0 && !found[1]; i-- {
		values[1], found[1] = h.included[i].Lookup(name)
	}
	if name == "ansible_facts" {
		values[2], found[2] = h.namespaced, true
		if h.namespaced == nil {
			values[2] = value.NewDict()
		}
	} else if values[2], found[2] = h.facts.Lookup(name); found[2] {
		found[2] = (h.store.Config.InjectFacts || name == "ansible_local") && !IsProtected(name)
	}
	return values, found
}

func (h *Host) learntNames() []string {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return slices.Concat(h.facts.Names(), []string{"ansible_facts"}, h.allIncluded().Names(), h.set.Names())
}

// IsProtected reports whether a name steers connections or the run, so that no fact may set it.
func IsProtected(name string) bool {
	rest, prefixed := strings.CutPrefix(name, "ansible_")
	if !prefixed {
		return slices.Contains([]string{
			gathered, "add_host", "add_group", "omit", "lookup", "query", "q", "vars",
			"inventory_file", "inventory_dir", "inventory_hostname", "inventory_hostname_short", "group_names",
		}, name)
	}
	if strings.HasPrefix(rest, "ssh_host_key_") && rest != "ssh_host_key_checking" || strings.HasSuffix(rest, "bridge") {
		return false
	}
	family, _, hasOption := strings.Cut(rest, "_")
	families := []string{"become", "sudo", "su", "doas", "ssh", "scp", "sftp", "paramiko", "libssh", "local", "podman", "chroot", "winrm", "psrp", "terminal", "shell"}
	return hasOption && slices.Contains(families, family) || strings.HasSuffix(rest, "_interpreter") || slices.Contains([]string{
		"become", "connection", "host", "user", "port", "password", "timeout", "pipelining", "private_key", "private_key_file",
		"private_key_passphrase", "host_key_checking", "module_compression", "network_os", "remote_tmp", "async_dir", "rsync_path",
		"playbook_python", "facts", "facts_modules", "docker_host", "docker_user", "docker_extra_args", "connection_user",
		"interpreter_python_fallback", "system_tmpdirs", "command_timeout", "connect_timeout", "search_path",
	}, rest)
}
