package galaxy

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fixpoint/internal/lib/fnmatch"
	"fixpoint/internal/lib/wholefile"
)

// Build writes the archive of the collection in dir into outputDir.
func (in *Installer) Build(dir, outputDir string) error {
	m, err := describeSource(dir)
	if err != nil {
		return err
	}
	if m.directives {
		return NotNative(filepath.Join(dir, galaxyFile) + ": the key manifest")
	}
	name := fmt.Sprintf("%s-%s-%s.tar.gz", m.Info.Namespace, m.Info.Name, m.Info.Version)
	if filepath.Base(name) != name {
		return fmt.Errorf("%q is no version", m.Info.Version)
	}
	path := filepath.Join(outputDir, name)
	if _, err := os.Lstat(path); err == nil && !in.Force {
		return fmt.Errorf("%s exists already: use --force to build it again", path)
	}
	p, err := in.gather(dir, m, "")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(outputDir, 0o777); err != nil {
		return err
	}
	draft := wholefile.Beside(path)
	defer os.Remove(draft)
	if err := wholefile.Draft(draft, 0o644, p.write); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	in.Say(fmt.Sprintf("Created collection for %s at %s", m.name(), path))
	return nil
}

// A parcel is the files of a collection's folder that belong in its archive.
type parcel struct {
	*manifest
	root, scratch string
	ignore        []string
	warn          func(string)
	listed        []listedFile
	headers       []*tar.Header
}

// gather chooses the files of dir. It leaves out scratch, which may lie within.
func (in *Installer) gather(dir string, m *manifest, scratch string) (*parcel, error) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	p := &parcel{manifest: m, root: root, warn: in.warn, listed: []listedFile{{Name: ".", Type: "dir", Format: 1}}}
	if scratch != "" {
		p.scratch, _ = filepath.EvalSymlinks(scratch) // it has just been made
	}
	earlierBuilds := m.Info.Namespace + "-" + m.Info.Name + "-*.tar.gz"
	p.ignore = []string{manifestFile, listingFile, galaxyFile, "galaxy.yaml", ".git", "*.pyc", "*.retry", "tests/output", earlierBuilds}
	p.ignore = append(p.ignore, m.ignore...)
	return p, filepath.WalkDir(root, p.visit)
}

func (p *parcel) leavesOut(name string, entry fs.DirEntry) bool {
	toolFolders := []string{".bzr", ".git", ".hg", ".svn", ".tox", "CVS", "__pycache__"}
	if entry.IsDir() && slices.Contains(toolFolders, entry.Name()) {
		return true
	}
	return slices.ContainsFunc(p.ignore, func(pattern string) bool { return fnmatch.Match(pattern, name) })
}

func (p *parcel) visit(path string, entry fs.DirEntry, err error) error {
	if err != nil || path == p.root {
		return err
	}
	name, _ := filepath.Rel(p.root, path) // the walk stays below root
	if path != p.scratch && !p.leavesOut(name, entry) {
		return p.add(name, path)
	}
	if entry.IsDir() {
		return filepath.SkipDir
	}
	return nil
}

// add keeps a link that leads inside the collection, and copies a file that a link leads out to.
func (p *parcel) add(name, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	fromRoot, _ := filepath.Rel(p.root, target) // both are absolute
	header := &tar.Header{Name: name, Mode: 0o644, ModTime: info.ModTime()}
	switch {
	case !info.IsDir() && !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a file nor a folder", path)
	case target != path && filepath.IsLocal(fromRoot):
		header.Typeflag = tar.TypeSymlink
		header.Linkname, _ = filepath.Rel(filepath.Dir(path), target)
	case target != path && info.IsDir():
		p.warn(fmt.Sprintf("%s is left out, since it is a link to a folder outside the collection.", path))
		return nil
	case info.IsDir():
		header.Typeflag = tar.TypeDir
		header.Name += "/"
		header.Mode = 0o755
	default:
		header.Typeflag = tar.TypeReg
		header.Size = info.Size()
		if info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
	}
	listed := listedFile{Name: name, Type: "dir", Format: 1}
	if !info.IsDir() {
		hash := sha256.New()
		if err := wholefile.CopyTo(hash, path); err != nil {
			return err
		}
		listed = withSum(name, hash.Sum(nil))
	}
	p.listed = append(p.listed, listed)
	p.headers = append(p.headers, header)
	return nil
}

func withSum(name string, sum []byte) listedFile {
	return listedFile{Name: name, Type: "file", SumType: new("sha256"), Sum: new(hex.EncodeToString(sum)), Format: 1}
}

// write writes the gzipped archive.
func (p *parcel) write(to io.Writer) error {
	listing, _ := json.MarshalIndent(struct { // plain data
		Files  []listedFile `json:"files"`
		Format int          `json:"format"`
	}{p.listed, 1}, "", " ")
	sum := sha256.Sum256(listing)
	p.Listing = withSum(listingFile, sum[:])
	description, _ := json.MarshalIndent(p.manifest, "", " ") // plain data

	zipped := gzip.NewWriter(to)
	archive := tar.NewWriter(zipped)
	if err := errors.Join(writeText(archive, manifestFile, description), writeText(archive, listingFile, listing)); err != nil {
		return err
	}
	for _, header := range p.headers {
		err := archive.WriteHeader(header)
		if err == nil && header.Typeflag == tar.TypeReg {
			err = wholefile.CopyTo(archive, filepath.Join(p.root, header.Name))
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func writeText(archive *tar.Writer, name string, text []byte) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text)), ModTime: time.Now()}); err != nil {
		return err
	}
	_, err := archive.Write(text)
	return err
}
