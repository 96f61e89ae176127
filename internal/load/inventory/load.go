package inventory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/source"
)

// Options say where an inventory comes from.
type Options struct {
	Settings   config.Inventory
	World      config.World
	Loader     *source.Loader
	MergeDicts bool // hash_behaviour is merge
	ExtraVars  *value.Dict
	Warn       func(msg string, pos fault.Pos)

	// LocalPython names the interpreter of the implicit localhost.
	LocalPython func() string
	// Evaluate works out an expression or template of the constructed plugin.
	Evaluate func(expression value.Value, vars *value.Dict) (value.Value, error)
	// Extra returns what else constructed sees of a host: cached facts and, if asked, variable files.
	Extra func(host VarsCall, groups, dirs []string, files bool) (*value.Dict, error)
	// Plugin runs an inventory plugin that is not native, and answers as a script's --list does.
	// With an error it may answer too, with what the plugin had added by then.
	Plugin func(context.Context, PluginCall) (*value.Dict, error)
	// FlushCache makes such plugins go past their caches from the start, and not only at a refresh.
	FlushCache bool
	// PluginVars, if set, returns what vars plugins add to a host or a group once the sources are read.
	PluginVars func(context.Context, VarsCall) (*value.Dict, error)
}

// Load reads every source. As in Ansible, one that cannot be read is a warning, unless a
// setting makes it an error.
func Load(ctx context.Context, options Options) (*Inventory, error) {
	inv := &Inventory{options: options, afresh: options.FlushCache}
	return inv, inv.Refresh(ctx)
}

// Refresh reads the sources again, keeping what tasks have added.
func (inv *Inventory) Refresh(ctx context.Context) error {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.reset()
	parsed := false
	for _, name := range inv.options.Settings.Sources {
		ok, err := inv.readSource(ctx, name, 0)
		if err != nil {
			return err
		}
		parsed = parsed || ok
	}
	inv.reading = ""
	inv.afresh = true
	// If no source was read to its end, the groups that they left stay out of all, as in Ansible.
	if parsed {
		inv.reconcile()
	}
	inv.generation++
	inv.members = nil
	if err := inv.addPluginVars(ctx); err != nil {
		return err
	}
	if !parsed && inv.options.Settings.UnparsedFails {
		return errors.New("no inventory was parsed, please check your configuration and options")
	}
	if !parsed && inv.options.Settings.UnparsedWarning {
		inv.warn("No inventory was parsed, only implicit localhost is available")
	}
	if inv.dropsHosts {
		inv.dropHosts()
	}
	for _, addition := range inv.additions {
		isGroupBy := addition.Parents != nil
		if isGroupBy && inv.hosts[addition.Host] == nil && !isLocalName(addition.Host) {
			continue // its host has left the inventory
		}
		if _, err := inv.add(addition); err != nil {
			return err
		}
	}
	return nil
}

// Sources returns the paths and host lists that the inventory was read from.
func (inv *Inventory) Sources() []string { return inv.options.Settings.Sources }

// Dirs returns the folders beside which group_vars and host_vars are looked for.
func (inv *Inventory) Dirs() []string {
	var dirs []string
	for _, path := range inv.Sources() {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			dirs = append(dirs, path)
		} else if err == nil || !strings.Contains(path, ",") {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	return dirs
}

func (inv *Inventory) warn(msg string) { inv.options.Warn(msg, fault.Pos{}) }

func (inv *Inventory) readSource(ctx context.Context, path string, depth int) (parsed bool, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && strings.Contains(path, ","):
		inv.reading = ""
		err = inv.readHostList(path)
	case err != nil && path == "/etc/ansible/hosts":
		return false, nil
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("there is no such file or folder (a list of hosts needs a comma, as in -i web1,)")
	case err != nil:
	case info.IsDir() && depth < 40:
		parsed, err = inv.readFolder(ctx, path, depth)
		if parsed || err != nil {
			return parsed, err
		}
		err = errors.New("it holds no inventory")
	default:
		inv.reading = path
		inv.generation++
		err = inv.readFile(ctx, path, info)
	}
	if err == nil || info != nil && !info.IsDir() && inv.readByPlugins(ctx, path) {
		inv.read = append(inv.read, path)
		return true, nil
	}
	if inv.options.Settings.AnyUnparsedFail {
		return false, fmt.Errorf("completely failed to parse inventory source %s: %w", path, err)
	}
	pos, reason := fault.Pos{}, err.Error()
	if located, ok := errors.AsType[*fault.Error](err); ok {
		pos, reason = located.Pos, located.Msg
	}
	inv.options.Warn(fmt.Sprintf("Unable to parse %s as an inventory source: %s", path, reason), pos)
	return false, nil
}

func (inv *Inventory) readFolder(ctx context.Context, dir string, depth int) (parsed bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if inv.ignores(entry.Name()) {
			continue
		}
		ok, err := inv.readSource(ctx, filepath.Join(dir, entry.Name()), depth+1)
		if err != nil {
			return false, err
		}
		parsed = parsed || ok
	}
	return parsed, nil
}

func (inv *Inventory) ignores(name string) bool {
	settings := inv.options.Settings
	return name[0] == '.' || name == "group_vars" || name == "host_vars" || name == "vars_plugins" ||
		slices.ContainsFunc(settings.IgnoreSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) ||
		slices.ContainsFunc(settings.IgnorePatterns, func(pattern string) bool {
			re, err := pyre.Compile(pattern, 0)
			if err != nil {
				inv.warn(fmt.Sprintf("The inventory ignore pattern %q is not valid: %v", pattern, err))
				return false
			}
			found, _ := re.Contains(name)
			return found
		})
}

// enabled reports whether enable_plugins has a plugin. A short name fits any full one that ends in it,
// as aws_ec2 leads to amazon.aws.aws_ec2.
func (inv *Inventory) enabled(plugin string) bool {
	return slices.ContainsFunc(inv.options.Settings.Plugins, func(name string) bool {
		return name == plugin || strings.HasSuffix(name, "."+plugin) || strings.HasSuffix(plugin, "."+name)
	})
}

// need returns an error unless one of the plugins that read a kind of source is enabled.
func (inv *Inventory) need(plugins ...string) error {
	if slices.ContainsFunc(plugins, inv.enabled) {
		return nil
	}
	return fmt.Errorf("the inventory plugin %s is not among enable_plugins", plugins[0])
}

func (inv *Inventory) readHostList(list string) error {
	if err := inv.need("host_list", "advanced_host_list"); err != nil {
		return err
	}
	for item := range strings.SplitSeq(list, ",") {
		name, port := SplitPort(strings.TrimSpace(item))
		names := []string{name}
		if inv.enabled("advanced_host_list") {
			var err error
			names, err = expandRanges(name)
			if err != nil {
				return err
			}
		}
		for _, name := range names {
			if name != "" && inv.hosts[name] == nil {
				// Ansible's folder is the text None, so that a path made from it does not start at the root.
				host := inv.host(name, port, inv.groups["ungrouped"])
				host.vars.Update(value.NewDict("inventory_file", list, "inventory_dir", "None"))
			}
		}
	}
	return nil
}

func (inv *Inventory) readFile(ctx context.Context, path string, info os.FileInfo) error {
	if info.Mode()&0o111 != 0 && info.Mode().IsRegular() && inv.enabled("script") {
		if err := inv.readScript(ctx, path); !errors.Is(err, errNoScript) {
			return err
		}
	}
	text, err := inv.options.Loader.ReadText(path)
	if err != nil {
		return err
	}
	extension := filepath.Ext(path)
	if extension == ".toml" {
		if err := inv.need("toml"); err != nil {
			return err
		}
		return inv.readTOML(text, path)
	}
	namedYAML := slices.Contains([]string{".yml", ".yaml", ".json"}, extension) ||
		slices.Contains(inv.options.Settings.YAMLExtensions, extension)
	if namedYAML || extension == "" {
		data, err := inv.options.Loader.Parse(text, path)
		groups, isMapping := data.(*value.Dict)
		isINI := isMapping && !namedYAML && !looksLikeGroups(groups)
		if isMapping && !isINI {
			return inv.readYAML(ctx, groups, path)
		}
		if err != nil && namedYAML && !hasINISection(text) {
			return err
		}
	}
	if err := inv.need("ini"); err != nil {
		return err
	}
	return inv.readINI(text, path)
}

// looksLikeGroups tells YAML from an INI line that happens to hold a colon and a space.
func looksLikeGroups(data *value.Dict) bool {
	return !slices.ContainsFunc(data.Names(), func(name string) bool { return strings.ContainsAny(name, " =") })
}

func hasINISection(text string) bool {
	return strings.HasPrefix(text, "[") || strings.Contains(text, "\n[")
}
