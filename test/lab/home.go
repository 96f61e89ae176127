package lab

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"testing"
)

// Main is the TestMain of a package that runs the product. It gives the tests a home folder of their
// own, so that they neither read the user's settings nor add to known_hosts or to the cache.
func Main(m *testing.M) {
	// Go's own folders must not move with HOME, or everything would be built from nothing.
	var settings map[string]string
	listed, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOENV").Output()
	if err == nil {
		err = json.Unmarshal(listed, &settings)
	}
	if err != nil {
		log.Fatal("go env: ", err)
	}
	home, err := os.MkdirTemp("", "home-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	settings["HOME"], settings["XDG_CACHE_HOME"], settings["SSH_AUTH_SOCK"] = home, "", ""
	for name, text := range settings {
		os.Setenv(name, text)
	}
	m.Run()
}
