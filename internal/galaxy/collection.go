package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/wholefile"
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
		return c, NotNative("checking signatures")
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
	dir           string // where its files are already
	built         bool   // they came from an archive, and need no choosing
	from          *server
	address, sum  string
}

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

// fetchDirect returns the folder of each collection at a place, and whether that is an archive.
func (r *resolution) fetchDirect(c Collection) (dirs []string, built bool, err error) {
	scratch, err := os.MkdirTemp(r.scratch, "source-")
	if err != nil {
		return nil, false, err
	}
	dir := filepath.Join(scratch, "content")
	if info, statErr := os.Stat(r.Config.Abs(c.Name)); c.Type == "git" {
		repository, subfolder, _ := strings.Cut(c.Name, "#")
		err = r.checkout(r.ctx, repository, c.Version, dir)
		dir = filepath.Join(dir, filepath.Clean("/"+subfolder))
	} else if statErr == nil && info.IsDir() {
		dir = r.Config.Abs(c.Name)
	} else {
		err = r.unpack(r.ctx, nil, c.Name, "", dir)
		_, statErr = os.Stat(filepath.Join(dir, manifestFile))
		built = statErr == nil
	}
	if _, describeErr := describe(dir); err != nil || !errors.Is(describeErr, os.ErrNotExist) {
		return []string{dir}, built, err
	}
	found, _ := filepath.Glob(filepath.Join(dir, "*", galaxyFile))
	if len(found) == 0 {
		return nil, false, errors.New("there is no MANIFEST.json or galaxy.yml in it")
	}
	for _, path := range found {
		dirs = append(dirs, filepath.Dir(path))
	}
	return dirs, false, nil
}

// place puts the files of a candidate in a folder of scratch, and returns that.
func (r *resolution) place(c *candidate) (string, error) {
	dir := filepath.Join(r.scratch, c.name)
	if c.built {
		return c.dir, nil
	} else if c.dir == "" {
		return dir, r.unpack(r.ctx, c.from, c.address, c.sum, dir)
	}
	m, err := describe(c.dir)
	if err != nil {
		return "", err
	}
	if m.directives {
		r.warn(fmt.Sprintf("The key manifest in the galaxy.yml of %s is not read, so more of its files are installed.", c.name))
	}
	p, err := r.gather(c.dir, m, r.scratch)
	if err != nil {
		return "", err
	}
	archive := dir + ".tar.gz"
	if err := wholefile.Draft(archive, 0o600, p.write); err != nil {
		return "", err
	}
	return dir, r.unpack(r.ctx, nil, archive, "", dir)
}

// needsSignatureCheck reports whether Ansible would install a collection only after checking signatures.
// A count that starts with + makes it an error to have none.
func (in *Installer) needsSignatureCheck(c *candidate) bool {
	cfg := in.Config
	if in.SkipSignatures || cfg.Bool("GALAXY_DISABLE_GPG_VERIFY") {
		return false
	}
	if strings.HasPrefix(cmp.Or(in.SignatureCount, cfg.Text("GALAXY_REQUIRED_VALID_SIGNATURE_COUNT")), "+") {
		return true
	}
	return c.signed && cmp.Or(in.Keyring, cfg.Text("GALAXY_GPG_KEYRING")) != ""
}

func (r *resolution) install(c *candidate) error {
	if c.installed {
		r.Say(fmt.Sprintf("'%s:%s' is already installed, skipping.", c.name, c.version))
		return nil
	}
	if r.needsSignatureCheck(c) {
		return NotNative("checking its signatures, as the settings ask,")
	}
	dest := collectionDir(r.CollectionsDir, c.name)
	r.Say(fmt.Sprintf("Installing '%s:%s' to '%s'", c.name, c.version, dest))
	dir, err := r.place(c)
	if err != nil {
		return err
	}
	m, err := describe(dir)
	if err != nil || m.name() != c.name {
		return cmp.Or(err, errors.New("the archive holds another collection"))
	}
	if err := replaceDir(dir, dest, r.scratch); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("%s:%s was installed successfully", c.name, c.version))
	return nil
}
