package python

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/load/config"
)

// An Installation is the user's Ansible.
type Installation struct {
	Package string // the folder of the Python package ansible
	Python  string // the interpreter that it runs under
	Version string
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// onPath lists the files called name along PATH.
func onPath(world config.World, name string) []string {
	var paths []string
	for _, dir := range filepath.SplitList(world.Getenv("PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) && isFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// findInstallation looks where setting points (a program, or a folder with one in or under bin),
// and with no setting on PATH. It returns nil if there is none.
func findInstallation(world config.World, setting string) *Installation {
	programs := []string{setting, filepath.Join(setting, "ansible"), filepath.Join(setting, "bin", "ansible")}
	if setting == "" {
		programs = slices.Concat(onPath(world, "ansible-playbook"), onPath(world, "ansible"))
	}
	for _, program := range programs {
		interpreter := shebangOf(program)
		if len(interpreter) == 0 { // not a script: perhaps a link to fixpoint
			continue
		}
		found := besideProgram(program, interpreter[0])
		if found == nil {
			found = askProgram(world, program)
		}
		if found != nil {
			release, _ := os.ReadFile(filepath.Join(found.Package, "release.py"))
			if version := regexp.MustCompile(`__version__ = ['"]([^'"]+)`).FindSubmatch(release); version != nil {
				found.Version = string(version[1])
			}
			return found
		}
	}
	return nil
}

func shebangOf(path string) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadSlice('\n')
	return shebang(line)
}

func shebang(code []byte) []string {
	first, _, _ := strings.Cut(string(code[:min(len(code), 1024)]), "\n")
	if command, ok := strings.CutPrefix(first, "#!"); ok {
		return strings.Fields(command)
	}
	return nil
}

// besideProgram finds the package where pip, conda and distributions put it, without starting Python.
func besideProgram(program, interpreter string) *Installation {
	program, err := filepath.EvalSymlinks(program)
	if err != nil || !strings.HasPrefix(filepath.Base(interpreter), "python") {
		return nil
	}
	matches, _ := filepath.Glob(filepath.Join(program, "..", "..", "lib", "python3*", "*-packages", "ansible", "release.py"))
	for i, match := range matches {
		matches[i], _ = filepath.EvalSymlinks(filepath.Dir(match))
	}
	matches = slices.Compact(matches)
	if len(matches) != 1 {
		return nil
	}
	return &Installation{Package: matches[0], Python: interpreter}
}

// askProgram is for shims and unusual layouts.
func askProgram(world config.World, program string) *Installation {
	const marker = "FIXPOINT_PROBING" // the script may be a wrapper round fixpoint itself
	if world.Getenv(marker) != "" {
		return nil
	}
	command := exec.Command(program, "--version")
	command.Dir = world.WorkDir
	command.Env = append(slices.Clone(world.Environ), marker+"=1")
	output, _ := command.Output()
	found := regexp.MustCompile(`(?s)python module location = ([^\n]+)\n.*python version = [^\n]*\((/[^\n()]+)\)\n`).FindSubmatch(output)
	if found == nil {
		return nil
	}
	return &Installation{Package: string(found[1]), Python: string(found[2])}
}
