package python

import (
	"crypto/sha1"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
)

// Code holds the Python that fixpoint brings: under compat, what stands in for a missing Ansible.
//
//go:embed host/*.py plugins/*.py plugins/fixpoint_plugins/*.py
//go:embed compat/ansible/*.py compat/ansible/*/*.py compat/ansible/*/*/*.py compat/ansible/*/*/*/*.py
var Code embed.FS

const coreUtils = "ansible.module_utils"

// A sourceFile is one file of a module's tree.
type sourceFile struct {
	wire.File
	imports []string
}

func newSource(name string, content []byte) *sourceFile {
	sum := fmt.Sprintf("%x", sha1.Sum(content))
	file := &sourceFile{File: wire.File{Name: name, Content: content, Size: int64(len(content)), SHA1: sum, Lazy: true}}
	if strings.HasSuffix(name, ".py") {
		file.imports = scanImports(string(content), strings.ReplaceAll(filepath.Dir(name), "/", "."))
	}
	return file
}

// A tree gathers a module and all that it imports from Ansible and from collections.
type tree struct {
	finder  *Finder
	folders []string // the project's module_utils that exist
	files   map[string]*sourceFile
	sought  map[string]bool
	err     error
}

func (f *Finder) newTree() *tree {
	folders := slices.DeleteFunc(f.Folders("module_utils", "DEFAULT_MODULE_UTILS_PATH"), func(path string) bool { return !isDir(path) })
	return &tree{finder: f, folders: folders, files: map[string]*sourceFile{}, sought: map[string]bool{}}
}

func (t *tree) add(file *sourceFile) {
	t.files[file.Name] = file
	for _, name := range file.imports {
		t.seek(name)
	}
}

// addPackages gives every folder that lacks one an empty __init__.py.
func (t *tree) addPackages() {
	for _, name := range slices.Collect(maps.Keys(t.files)) {
		for dir := filepath.Dir(name); dir != "." && t.files[dir+"/__init__.py"] == nil; dir = filepath.Dir(dir) {
			t.files[dir+"/__init__.py"] = newSource(dir+"/__init__.py", nil)
		}
	}
}

func (t *tree) hash() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		fmt.Fprintln(sum, name, t.files[name].SHA1)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// seek adds the Python module of a dotted name, if there is one. A name that is missing is left
// for Python to report, since the import may be optional.
func (t *tree) seek(name string) {
	parts := strings.Split(name, ".")
	var collection string
	var roots []string
	switch {
	case t.sought[name]:
		return
	case strings.HasPrefix(name, coreUtils+"."):
		collection = builtin
		parts = parts[2:]
		roots = slices.Clone(t.folders)
		if installed := t.finder.Installation(); installed != nil {
			roots = append(roots, filepath.Join(installed.Package, "module_utils"))
		} else {
			roots = append(roots, ownUtils)
		}
	case len(parts) >= 5 && parts[0] == "ansible_collections" && parts[3] == "plugins" && parts[4] == "module_utils":
		collection, parts = parts[1]+"."+parts[2], parts[5:]
		if dir := t.finder.pluginDir(collection, "module_utils"); dir != "" && collection != builtin {
			roots = []string{dir}
		}
	default:
		return
	}
	t.sought[name] = true
	t.seek(parentOf(name))
	path := strings.ReplaceAll(name, ".", "/")
	if t.files[filepath.Dir(path)+".py"] != nil { // a member of a module
		return
	}
	for _, root := range roots {
		for _, suffix := range []string{"/__init__.py", ".py"} {
			if file := t.finder.source(path+suffix, filepath.Join(root, filepath.Join(parts...))+suffix); file != nil {
				t.add(file)
				return
			}
		}
	}
	// Most names below a package that has code are its members, and not worth reading a routing for.
	if parent := t.files[filepath.Dir(path)+"/__init__.py"]; parent == nil || parent.Size == 0 {
		t.redirect(path, collection, strings.Join(parts, "."))
	}
}

// redirect adds a stand-in for module_utils that have moved to another collection.
func (t *tree) redirect(path, collection, name string) {
	target := coreUtils + "." + name
	if !strings.HasPrefix(path, "ansible_collections/ansible/builtin/") {
		routes, err := t.finder.routing(collection)
		if err != nil {
			t.err = err
			return
		}
		target = routes.route("module_utils", name).redirect
		if owner, rest := Split(target); owner != "" && !strings.HasPrefix(target, "ansible_collections.") {
			target = "ansible_collections." + owner + ".plugins.module_utils." + rest
		}
	}
	if target != "" && name != "" {
		t.add(newSource(path+"/__init__.py", fmt.Appendf(nil, "import sys\nimport %s as moved\nsys.modules[__name__] = moved\n", target)))
	}
}

// ownUtils is in Code; every other root is an absolute path.
const ownUtils = "compat/ansible/module_utils"

// source reads the file at path, to be called name in a tree. It returns nil if there is none.
func (f *Finder) source(name, path string) *sourceFile {
	file, _ := f.sources.get(name+"\x00"+path, func() (*sourceFile, error) {
		read := os.ReadFile
		if !filepath.IsAbs(path) {
			read = Code.ReadFile
		}
		content, err := read(path)
		if err != nil {
			return nil, err
		}
		return newSource(name, content), nil
	})
	return file
}

// addShared adds what every Python module gets, and a warm interpreter imports beforehand.
func (t *tree) addShared() {
	t.add(t.finder.source(pyworker.Program, "host/"+pyworker.Program))
	t.add(newSource("ansible/__init__.py", fmt.Appendf(nil, "__version__ = %q\n", t.finder.version())))
	t.seek(coreUtils + ".basic")
	if installed := t.finder.Installation(); installed != nil {
		// These are imported by names worked out at run time.
		profiles, _ := fs.Glob(os.DirFS(installed.Package), "module_utils/_internal/_json/_profiles/_module_*.py")
		for _, path := range profiles {
			t.seek("ansible." + strings.ReplaceAll(strings.TrimSuffix(path, ".py"), "/", "."))
		}
	}
}

// referenceVersion is the ansible-core whose behaviour fixpoint follows.
const referenceVersion = "2.20.3"

func (f *Finder) version() string {
	if installed := f.Installation(); installed != nil && installed.Version != "" {
		return installed.Version
	}
	return referenceVersion
}
