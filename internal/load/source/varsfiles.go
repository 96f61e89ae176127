package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// VarsFiles returns the files that hold the variables called name in dir: name itself or with
// one of the extensions, whichever comes first, and if that is a folder, all within it.
func VarsFiles(dir, name string, extensions []string) ([]string, error) {
	for _, extension := range append([]string{""}, extensions...) {
		path := filepath.Join(dir, name+extension)
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrPermission):
			return nil, err
		case err != nil:
			continue
		case info.IsDir():
			return varsFilesIn(path, extensions, 0)
		}
		return []string{path}, nil
	}
	return nil, nil
}

func varsFilesIn(dir string, extensions []string, depth int) ([]string, error) {
	if depth > 40 {
		return nil, fmt.Errorf("%s: folders are nested too deeply, perhaps through a link", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil || strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(path, "~"):
		case info.IsDir() && extension == "":
			inner, err := varsFilesIn(path, extensions, depth+1)
			if err != nil {
				return nil, err
			}
			files = append(files, inner...)
		case !info.IsDir() && (extension == "" || slices.Contains(extensions, extension)):
			files = append(files, path)
		}
	}
	return files, nil
}
