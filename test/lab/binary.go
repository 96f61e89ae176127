package lab

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"testing"
)

var build = sync.OnceValues(func() ([]byte, error) {
	// Packages are tested side by side, and only one at a time may build.
	lock, err := os.Open(filepath.Join(Root(), "Makefile"))
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	if !racing() {
		return exec.Command("make", "-C", Root(), "build").CombinedOutput()
	}
	// The agents go without the detector, which needs a C library. A local connection's is the binary itself.
	command := exec.Command("sh", "-c", `make agents && go build -buildvcs=false -race -tags agents -o "$0" ./cmd/fixpoint`, binaryPath())
	command.Dir = Root()
	return command.CombinedOutput()
})

// racing reports whether the test was built with the race detector.
func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func binaryPath() string {
	if racing() {
		return filepath.Join(Root(), "bin", "race", "fixpoint")
	}
	return filepath.Join(Root(), "bin", "fixpoint")
}

// Binary builds fixpoint, with the race detector if the test has it, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	if out, err := build(); err != nil {
		t.Fatalf("make build: %v\n%s", err, out)
	}
	return binaryPath()
}

// Need skips a test whose program is not on PATH. In CI it fails instead.
func Need(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("needs %s", program)
	}
}

// Tool runs one of tools/ on bin/fixpoint, with a lab name of its own, and fails with its output.
func Tool(t testing.TB, name string, args ...string) {
	t.Helper()
	Need(t, "python3")
	command := exec.Command(filepath.Join(Root(), "tools", name), args...)
	command.Env = append(os.Environ(), "PATH="+filepath.Dir(Binary(t))+":"+os.Getenv("PATH"), "LAB_NAME="+randomName())
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// EachCase runs check, side by side, on each folder in a part of testdata/cases.
func EachCase(t *testing.T, part string, check func(t *testing.T, dir string)) {
	dirs, _ := filepath.Glob(filepath.Join(Root(), "testdata", "cases", part, "*", "site.yml"))
	if len(dirs) == 0 {
		t.Fatalf("no cases in %s", part)
	}
	for _, site := range dirs {
		t.Run(filepath.Base(filepath.Dir(site)), func(t *testing.T) {
			t.Parallel()
			check(t, filepath.Dir(site))
		})
	}
}
