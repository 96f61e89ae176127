package galaxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// A Collection is a collection to install.
type Collection struct {
	Name    string // namespace.name or, unless Type is galaxy, where it is
	Version string
	Type    string // galaxy, git, url, file, dir or subdirs; empty to go by the name
	Server  string
}

// ParseCollection reads "name[:versions]", a path or URL, or a mapping with name, version, type and source.
func ParseCollection(entry value.Value) (Collection, error) {
	fields, isMapping := entry.(*value.Dict)
	c := Collection{Name: value.Str(entry)}
	if isMapping {
		c = Collection{Name: field(fields, "name"), Version: field(fields, "version"), Type: field(fields, "type"), Server: field(fields, "source")}
		// Unless the type is galaxy, source says where the collection is and names no server.
		sourceIsPlace := c.Type != "" && c.Type != "galaxy" && c.Server != ""
		if sourceIsPlace || c.Name == "" {
			c.Name = c.Server
			c.Server = ""
		}
	}
	if fields.Is("signatures") {
		return c, errors.New("signatures cannot be checked here")
	}
	if name, versions, _ := strings.Cut(c.Name, ":"); isCollectionName(name) && cmp.Or(c.Type, "galaxy") == "galaxy" {
		c.Name = name
		c.Version = cmp.Or(c.Version, versions)
		c.Type = "galaxy"
	} else if c.Type == "git" || strings.HasPrefix(c.Name, "git+") || strings.HasPrefix(c.Name, "git@") {
		name, version, _ := strings.Cut(strings.TrimPrefix(c.Name, "git+"), ",")
		c.Name = name
		c.Version = strings.TrimPrefix(cmp.Or(c.Version, version), "*")
		c.Type = "git"
	} else if c.Name == "" || !slices.Contains([]string{"", "url", "file", "dir", "subdirs"}, c.Type) {
		return c, fmt.Errorf("%q names no collection: write namespace.name, a path, a URL, or git+URL", c.Name)
	}
	return c, nil
}

func isCollectionName(name string) bool {
	namespace, rest, _ := strings.Cut(name, ".")
	return value.CheckName(namespace) == nil && value.CheckName(rest) == nil
}

// A candidate is one version of a collection, and where to get it.
type candidate struct {
	name, version string
	needs         map[string]string
	installed     bool
	signed        bool   // its server has signatures for it
	dir           string // where it is unpacked already
	from          *server
	address, sum  string
}

// A manifest is the part of MANIFEST.json that is read here.
type manifest struct {
	Info struct {
		Namespace    string            `json:"namespace"`
		Name         string            `json:"name"`
		Version      string            `json:"version"`
		Dependencies map[string]string `json:"dependencies"`
	} `json:"collection_info"`
	Format int `json:"format"`
}

// describe reads the MANIFEST.json or galaxy.yml of the collection in dir.
func describe(dir string) (*manifest, error) {
	m := &manifest{Format: 1}
	if text, err := os.ReadFile(filepath.Join(dir, "MANIFEST.json")); err == nil {
		if err := json.Unmarshal(text, m); err != nil {
			return nil, fmt.Errorf("MANIFEST.json: %w", err)
		}
	} else {
		data, err := readYAML(filepath.Join(dir, "galaxy.yml"))
		if err != nil {
			return nil, err
		}
		fields, _ := data.(*value.Dict)
		m.Info.Namespace = field(fields, "namespace")
		m.Info.Name = field(fields, "name")
		m.Info.Version = field(fields, "version")
		m.Info.Dependencies = map[string]string{}
		for name, versions := range fields.Dict("dependencies").Named() {
			m.Info.Dependencies[name] = value.Str(versions)
		}
	}
	m.Info.Version = cmp.Or(m.Info.Version, "*")
	if !isCollectionName(m.name()) {
		return nil, fmt.Errorf("%q is no name for a collection", m.name())
	}
	return m, nil
}

func (m *manifest) name() string { return m.Info.Namespace + "." + m.Info.Name }

func collectionDir(root, name string) string {
	return filepath.Join(strings.TrimSuffix(root, "/ansible_collections"), "ansible_collections", strings.Replace(name, ".", "/", 1))
}

// Collections lists the collections under a folder of collections_path.
func Collections(root string) (collections []Installed) {
	dirs, _ := filepath.Glob(collectionDir(root, "*.*")) // only a bad pattern fails
	for _, dir := range dirs {
		if m, err := describe(dir); err == nil {
			collections = append(collections, Installed{m.name(), m.Info.Version, dir})
		}
	}
	return collections
}

// InstallCollections installs collections and what they depend on, in versions that suit all.
func (in *Installer) InstallCollections(ctx context.Context, collections []Collection) error {
	if len(collections) == 0 {
		return nil
	}
	scratch, remove, err := stage(in.CollectionsDir)
	if err != nil {
		return err
	}
	defer remove()
	r := &resolution{Installer: in, ctx: ctx, scratch: scratch, direct: map[string]*candidate{}, offers: map[string][]*candidate{}}
	var wanted []requirement
	for _, c := range collections {
		more, err := r.require(c, "")
		if err := in.tolerate(c.Name, err); err != nil {
			return err
		}
		wanted = append(wanted, more...)
	}
	chosen := map[string]*candidate{}
	if err := r.choose(wanted, 0, chosen); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if err := in.tolerate(name, r.install(chosen[name])); err != nil {
			return err
		}
	}
	return nil
}

// fetchDirect unpacks a collection that is named by where it is, and returns the folder of each in it.
func (r *resolution) fetchDirect(c Collection) ([]string, error) {
	scratch, err := os.MkdirTemp(r.scratch, "source-")
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(scratch, "content")
	if info, statErr := os.Stat(r.Config.Abs(c.Name)); c.Type == "git" {
		repository, subfolder, _ := strings.Cut(c.Name, "#")
		err, dir = r.checkout(r.ctx, repository, c.Version, dir), filepath.Join(dir, filepath.Clean("/"+subfolder))
	} else if statErr == nil && info.IsDir() {
		err = errors.Join(os.CopyFS(dir, os.DirFS(r.Config.Abs(c.Name))), os.RemoveAll(filepath.Join(dir, ".git")))
	} else {
		err = r.unpack(r.ctx, nil, c.Name, "", dir)
	}
	if _, describeErr := describe(dir); err != nil || !errors.Is(describeErr, os.ErrNotExist) {
		return []string{dir}, err
	}
	found, _ := filepath.Glob(filepath.Join(dir, "*", "galaxy.yml"))
	if len(found) == 0 {
		return nil, errors.New("there is no MANIFEST.json or galaxy.yml in it")
	}
	for i := range found {
		found[i] = filepath.Dir(found[i])
	}
	return found, nil
}

// needsSignatureCheck reports whether Ansible would install a collection only after checking signatures.
// A count that starts with + makes it an error to have none.
func (in *Installer) needsSignatureCheck(c *candidate) bool {
	cfg := in.Config
	if cfg.Bool("GALAXY_DISABLE_GPG_VERIFY") {
		return false
	}
	if strings.HasPrefix(cfg.Text("GALAXY_REQUIRED_VALID_SIGNATURE_COUNT"), "+") {
		return true
	}
	return c.signed && cfg.Text("GALAXY_GPG_KEYRING") != ""
}

func (r *resolution) install(c *candidate) error {
	if c.installed {
		r.Say(fmt.Sprintf("'%s:%s' is already installed, skipping.", c.name, c.version))
		return nil
	}
	if r.needsSignatureCheck(c) {
		return errors.New("the settings ask for its signatures to be checked, which fixpoint cannot do: install it with ansible-galaxy")
	}
	dest := collectionDir(r.CollectionsDir, c.name)
	r.Say(fmt.Sprintf("Installing '%s:%s' to '%s'", c.name, c.version, dest))
	if c.dir == "" {
		c.dir = filepath.Join(r.scratch, c.name)
		if err := r.unpack(r.ctx, c.from, c.address, c.sum, c.dir); err != nil {
			return err
		}
	}
	m, err := describe(c.dir)
	if err != nil || m.name() != c.name {
		return cmp.Or(err, errors.New("the archive holds another collection"))
	}
	path := filepath.Join(c.dir, "MANIFEST.json")
	if _, err := os.Lstat(path); err != nil {
		text, _ := json.MarshalIndent(m, "", " ") // plain data
		if err := os.WriteFile(path, text, 0o644); err != nil {
			return err
		}
	}
	if err := replaceDir(c.dir, dest, r.scratch); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("%s:%s was installed successfully", c.name, c.version))
	return nil
}
