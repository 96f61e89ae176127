package transport

import (
	"errors"
	"os/exec"
	"strings"
	"sync"
)

// An Ask puts a question to the user. echo shows what is typed.
type Ask func(prompt string, echo bool) (string, error)

var errNobodyToAsk = errors.New("there is nobody to ask")

// An asker asks one question at a time, at the terminal or through SSH_ASKPASS, as ssh(1) describes.
type asker struct {
	world    World
	terminal Ask // may be nil
	mu       sync.Mutex
}

func (a *asker) ask(prompt string, echo bool) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	program, require := a.world.Getenv("SSH_ASKPASS"), strings.ToLower(a.world.Getenv("SSH_ASKPASS_REQUIRE"))
	hasDisplay := a.world.Getenv("DISPLAY") != "" || a.world.Getenv("WAYLAND_DISPLAY") != ""
	if require == "never" {
		program = ""
	}
	if require != "force" && !hasDisplay {
		program = ""
	}
	preferred := require == "force" || require == "prefer"
	if program != "" && preferred {
		return a.run(program, prompt)
	}
	answer, err := "", errNobodyToAsk
	if a.terminal != nil {
		answer, err = a.terminal(prompt, echo)
	}
	if err != nil && program != "" {
		return a.run(program, prompt)
	}
	return answer, err
}

func (a *asker) run(program, prompt string) (string, error) {
	path, err := a.world.LookPath(program)
	if err != nil {
		return "", err
	}
	command := exec.Command(path, prompt)
	command.Env = a.world.Environ
	output, err := command.Output()
	answer, _, _ := strings.Cut(string(output), "\n")
	return strings.TrimSuffix(answer, "\r"), err
}
