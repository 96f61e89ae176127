package galaxy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"fixpoint/internal/core/value"
)

const (
	manifestFile = "MANIFEST.json"
	listingFile  = "FILES.json"
	galaxyFile   = "galaxy.yml"
)

// A manifest is a collection's MANIFEST.json.
type manifest struct {
	Info    collectionInfo `json:"collection_info"`
	Listing listedFile     `json:"file_manifest_file"`
	Format  int            `json:"format"`

	ignore     []string // build_ignore of galaxy.yml
	directives bool     // galaxy.yml chooses its files with the key manifest
}

// In a collectionInfo, what only people read is carried along whatever its type.
type collectionInfo struct {
	Namespace     string            `json:"namespace"`
	Name          string            `json:"name"`
	Version       string            `json:"version"`
	Authors       any               `json:"authors"`
	Readme        any               `json:"readme"`
	Tags          any               `json:"tags"`
	Description   any               `json:"description"`
	License       any               `json:"license"`
	LicenseFile   any               `json:"license_file"`
	Dependencies  map[string]string `json:"dependencies"`
	Repository    any               `json:"repository"`
	Documentation any               `json:"documentation"`
	Homepage      any               `json:"homepage"`
	Issues        any               `json:"issues"`
}

// A listedFile is an entry of FILES.json. A folder has no checksum.
type listedFile struct {
	Name    string  `json:"name"`
	Type    string  `json:"ftype"`
	SumType *string `json:"chksum_type"`
	Sum     *string `json:"chksum_sha256"`
	Format  int     `json:"format"`
}

func (m *manifest) name() string { return m.Info.Namespace + "." + m.Info.Name }

// describe reads the MANIFEST.json or galaxy.yml of the collection in dir.
func describe(dir string) (*manifest, error) {
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err != nil {
		return describeSource(dir)
	}
	m := &manifest{Format: 1}
	if err := json.Unmarshal(text, m); err != nil {
		return nil, fmt.Errorf("%s: %w", manifestFile, err)
	}
	return m, m.complete()
}

func describeSource(dir string) (*manifest, error) {
	data, err := readYAML(filepath.Join(dir, galaxyFile))
	if err != nil {
		return nil, err
	}
	fields, _ := data.(*value.Dict)
	optional := func(key string) any {
		if text := field(fields, key); text != "" {
			return text
		}
		return nil
	}
	m := &manifest{Format: 1, ignore: texts(fields, "build_ignore"), directives: fields.Has("manifest")}
	m.Info = collectionInfo{
		Namespace: field(fields, "namespace"), Name: field(fields, "name"), Version: field(fields, "version"),
		Authors: texts(fields, "authors"), Tags: texts(fields, "tags"), License: texts(fields, "license"),
		Readme: optional("readme"), Description: optional("description"), LicenseFile: optional("license_file"),
		Repository: optional("repository"), Documentation: optional("documentation"),
		Homepage: optional("homepage"), Issues: optional("issues"),
		Dependencies: map[string]string{},
	}
	for name, versions := range fields.Dict("dependencies").Named() {
		m.Info.Dependencies[name] = value.Str(versions)
	}
	return m, m.complete()
}

func (m *manifest) complete() error {
	m.Info.Version = cmp.Or(m.Info.Version, "*")
	if !isCollectionName(m.name()) {
		return fmt.Errorf("%q is no name for a collection", m.name())
	}
	return nil
}

// texts reads a key that holds one text or a list of them.
func texts(fields *value.Dict, key string) []string {
	if fields.List(key) == nil && fields.Get(key) != nil {
		return []string{field(fields, key)}
	}
	all := []string{}
	for _, item := range fields.List(key).All() {
		all = append(all, value.Str(item))
	}
	return all
}
