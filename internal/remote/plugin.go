package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote/agentbin"
)

// A Plugin is a connection plugin. It can only run a command to its end, so no agent stays on its
// host: one is started for each request. It must be comparable.
type Plugin interface {
	// Run runs a shell command as some user, with input.
	Run(ctx context.Context, command string, input []byte, become Become) (ExecResult, error)
	// Reset makes the next command log in anew.
	Reset()
}

const agentMissing = "fixpoint-missing"

// runOnce has an agent answer one request, and sends the agent first if the host lacks it.
func (s *Session) runOnce(ctx context.Context, request *wire.Request) (*wire.Reply, error) {
	m := s.machine
	if request.View != nil || request.Entry != nil || request.Observe != nil {
		return nil, fmt.Errorf("the connection plugin %s cannot keep an agent running", m.target.Connection)
	}
	sent := *request
	if request.Pythons != nil {
		path, err := s.LoginPath(ctx)
		if err != nil {
			return nil, err
		}
		sent.LoginPath = path
	}
	input, err := wire.PackOnce(&sent)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	agent, err := m.sentAgent, m.noAgent[s.become]
	m.mu.Unlock()
	candidates := m.pool.agents.Embedded()
	if agent != nil {
		candidates = []*agentbin.Agent{agent}
	}
	for installed := false; err == nil; installed = true {
		var result ExecResult
		result, err = m.target.Plugin.Run(ctx, onceScript(m.target, s.become, candidates), input, s.become)
		if err != nil {
			break
		}
		s.trace("request %s to an agent of its own", request.Module)
		reply, failure := wire.UnpackOnce(result.Stdout, request)
		if !errors.Is(failure, wire.ErrNoReply) {
			return reply, failure
		}
		if installed || !strings.Contains(result.Stdout, agentMissing) {
			return nil, fmt.Errorf("%w (status %d): %.2000s", failure, result.Status, strings.TrimSpace(result.Stdout+result.Stderr))
		}
		agent, err = s.install(ctx)
		m.noteFailure(s.become, err)
		candidates = []*agentbin.Agent{agent}
	}
	return nil, err
}

func onceScript(target Target, become Become, agents []*agentbin.Agent) string {
	names := "none"
	for _, agent := range agents {
		names += " " + fileName(agent)
	}
	_, folders := agentFolders(target, become)
	script := strings.Replace(fmt.Sprintf(cachedScript, folders, names), " serve ", " once ", 1)
	return strings.ReplaceAll(script, "\n", " ") + " echo " + agentMissing
}

// install runs the script of the bootstrap twice: to hear its question, and with all the answers.
func (s *Session) install(ctx context.Context) (*agentbin.Agent, error) {
	m := s.machine
	_, folders := agentFolders(m.target, s.become)
	script := strings.ReplaceAll(fmt.Sprintf(installScript, folders), "\n", " ")
	asked, err := m.target.Plugin.Run(ctx, "exec </dev/null; "+script, nil, s.become)
	if err != nil {
		return nil, err
	}
	_, question, _ := strings.Cut(asked.Stdout, "fixpoint-need ")
	var unpacker, system, machine string
	if _, err := fmt.Sscan(question, &unpacker, &system, &machine); err != nil {
		return nil, (&bootstrap{machine: m}).nowhere("\n" + asked.Stderr)
	}
	agent, err := m.pool.agents.For(system, machine)
	if _, unsupported := errors.AsType[*agentbin.UnsupportedError](err); unsupported {
		return nil, &NoAgentError{err}
	} else if err != nil {
		return nil, err
	}
	content, size, err := agentContent(agent, unpacker == "gzip")
	if err != nil {
		return nil, err
	}
	answers, err := io.ReadAll(io.MultiReader(strings.NewReader(fmt.Sprintf("%s again\n%d\n", fileName(agent), size)), content))
	if err != nil {
		return nil, err
	}
	s.trace("sending the agent")
	if _, err := m.target.Plugin.Run(ctx, script, answers, s.become); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sentAgent = agent
	return agent, nil
}
