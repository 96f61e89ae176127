package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote/agentbin"
	"fixpoint/internal/remote/transport"
)

const (
	// answerLimit bounds each wait for the bootstrap script or for the agent's greeting.
	answerLimit = 30 * time.Second
	// uploadLimit takes its place in an upload: SSH lets 2 MB be on their way, which on a slow link
	// takes minutes. A host that has gone is noticed sooner, by the connection.
	uploadLimit = 5 * time.Minute
)

// ownFolder tests that $d, in $b, is a real folder of ours. Where others may write, they could swap a
// link for a folder between two tests, so it is entered and judged from inside.
const ownFolder = `[ -O "$d" ] && [ ! -h "$d" ] && { [ ! -k "$b" ] ||
(cd -P "$b" && n=${PWD#/}/${d##*/} && cd -P "/$n" && [ -O . ] && [ "$PWD" = "/$n" ]); }`

// cachedScript starts a cached agent without starting any other process. Its arguments are the
// folders to look in and the agents, each as HASH.SIZE.
const cachedScript = `for b in %s; do for d in "$b"/.fixpoint-*; do for a in %s; do
` + ownFolder + ` && [ -O "$d/agent-$a" ] && [ -x "$d/agent-$a" ] && exec "$d/agent-$a" ` + wire.AgentFlag + ` serve "$d";
done; done; done;`

// installScript finds a folder of our own where programs can run, asks which agent suits the
// platform, and receives it unless it is there. A cut upload leaves nothing behind.
const installScript = `u=$(id -u); z=cat; command -v gzip >/dev/null && z=gzip; t=; trap 'rm -f "$t"; exit 1' HUP PIPE TERM;
for b in %s; do d=$b/.fixpoint-$u; t=$d/new.$$;
[ -n "$b" ] && { [ "$b" != "$HOME/.ansible" ] || [ -O "$HOME" ]; } || continue;
(umask 077; mkdir -p "$d" && ` + ownFolder + ` && : >"$t" && chmod 700 "$d" "$t" && [ -x "$t" ]) 2>/dev/null
|| { [ -O "$d" ] && rm -f "$t"; continue; };
echo "fixpoint-need $z $(uname -sm)"; read a again || { rm -f "$t"; exit 1; };
[ -z "$again" ] && [ -O "$d/agent-$a" ] && [ -x "$d/agent-$a" ] && rm -f "$t" && exec "$d/agent-$a" ` + wire.AgentFlag + ` serve "$d";
echo "fixpoint-send $z $d"; read n;
if head -c "$n" | { if [ $z = gzip ]; then gzip -d; else cat; fi >"$t" || { cat >/dev/null; false; }; }
&& [ $(wc -c <"$t") -eq "${a#*.}" ] && mv -f "$t" "$d/agent-$a"; then
find "$d" -maxdepth 1 -type f -mtime +7 -exec rm -f {} + 2>/dev/null;
exec "$d/agent-$a" ` + wire.AgentFlag + ` serve "$d"; fi; rm -f "$t";
done; echo fixpoint-nowhere`

// A bootstrap gets an agent running on a host, in one command.
type bootstrap struct {
	machine *machine
	conn    transport.Conn
	become  Become
	trace   tracer

	afresh bool // the cached agent did not start, so send it again
	chosen *agentbin.Agent
}

// A startedAgent has greeted.
type startedAgent struct {
	*transport.Shell
	output   *bufio.Reader
	greeting wire.Greeting
}

// A noGreetingError means that the script ended without an agent's greeting.
type noGreetingError struct{ cause error }

func (e *noGreetingError) Error() string { return "the agent did not start: " + e.cause.Error() }

func (b *bootstrap) run(ctx context.Context) (*startedAgent, error) {
	started, err := b.try(ctx)
	if _, silent := errors.AsType[*noGreetingError](err); silent && ctx.Err() == nil {
		b.trace("%v; sending it again", err)
		b.afresh = true
		return b.try(ctx)
	}
	return started, err
}

func fileName(agent *agentbin.Agent) string { return fmt.Sprintf("%s.%d", agent.Hash, agent.Size) }

// script is one line with no "!" before a word, so that it passes through any login shell.
func (b *bootstrap) script() string {
	target := b.machine.target
	if target.View != nil {
		return "exec " + wire.ViewAgent + " " + wire.AgentFlag + " inside"
	}
	first, all := agentFolders(target, b.become)
	var script, names string
	if self := shlex.Quote(agentbin.Self()); target.Connection == "local" && self != "''" && !b.afresh {
		script = fmt.Sprintf("[ -x %s ] && exec %[1]s %s serve; ", self, wire.AgentFlag)
	}
	for _, agent := range b.machine.pool.agents.Embedded() {
		names += " " + fileName(agent)
	}
	if names != "" && !b.afresh {
		script += fmt.Sprintf(cachedScript, first, names)
	}
	script += fmt.Sprintf(installScript, all)
	return strings.ReplaceAll(script, "\n", " ")
}

func (b *bootstrap) try(ctx context.Context) (*startedAgent, error) {
	command := b.machine.ownScript(b.script(), b.become)
	command.AsksPath = true
	shell, err := transport.Launch(ctx, b.conn, command)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, shell.Close)()
	started := &startedAgent{Shell: shell, output: bufio.NewReader(shell.Stdout)}
	if err := b.converse(started); err != nil {
		shell.Close()
		return nil, err
	}
	return started, nil
}

// converse answers the script until the agent greets.
func (b *bootstrap) converse(s *startedAgent) error {
	const maxLines = 100
	var stray string // on a terminal, errors arrive here too
	limit := b.machine.target.Timeout + answerLimit
	for range maxLines {
		line, err := s.readLine(limit)
		if err != nil {
			if _, lost := errors.AsType[*UnreachableError](err); !lost {
				err = &noGreetingError{fmt.Errorf("%w%s", err, stray)}
			}
			return err
		}
		var greeted bool
		s.greeting, greeted, err = wire.ParseGreeting(line)
		if greeted {
			return err
		}
		switch words := append(strings.Fields(line), "", "", "", ""); {
		case words[0] == "fixpoint-need":
			err = b.name(s, words[2], words[3])
		case words[0] == "fixpoint-send" && b.chosen != nil:
			b.trace("sending the agent to %s", words[2])
			limit = uploadLimit
			err = b.send(s, words[1] == "gzip")
		case words[0] == "fixpoint-nowhere":
			err = b.nowhere(stray + "\n" + s.Errors())
		default:
			stray += "\n" + strings.TrimSpace(line)
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("the host prints other things than the agent's greeting:%.500s", stray)
}

// nowhere explains that no folder would take the agent. If it was never sent, none allows programs;
// otherwise the disks are full, and Python would fare no better.
func (b *bootstrap) nowhere(said string) error {
	const usualSize = 15 << 20
	size := cmp.Or(b.chosen, &agentbin.Agent{Size: usualSize}).Size
	err := fmt.Errorf("no folder on the host can hold the agent: it needs %d MB where programs may run; set remote_tmp to one%s",
		size>>20+1, strings.TrimRight(said, "\n"))
	if b.chosen != nil {
		return err
	}
	b.machine.pool.warnSlow()
	return &NoAgentError{err}
}

func (s *startedAgent) readLine(limit time.Duration) (string, error) {
	type outcome struct {
		line string
		err  error
	}
	read := make(chan outcome, 1)
	go func() {
		line, err := s.output.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			err = nil
		} else if err != nil {
			err = s.explain(err)
		}
		read <- outcome{string(line), err}
	}()
	select {
	case o := <-read:
		return o.line, o.err
	case <-time.After(limit):
		return "", fmt.Errorf("no answer for %s", limit)
	}
}

// A failed write to the script is left for the next read to explain.

func (b *bootstrap) name(s *startedAgent, system, machine string) (err error) {
	b.chosen, err = b.machine.pool.agents.For(system, machine)
	if _, unsupported := errors.AsType[*agentbin.UnsupportedError](err); unsupported {
		return &NoAgentError{err}
	} else if err != nil {
		return err
	}
	answer := fileName(b.chosen)
	if b.afresh {
		answer += " again"
	}
	fmt.Fprintln(s.Stdin, answer)
	return nil
}

func agentContent(agent *agentbin.Agent, packed bool) (_ io.Reader, size int64, _ error) {
	if packed {
		return strings.NewReader(agent.Gzip()), int64(len(agent.Gzip())), nil
	}
	content, err := agent.Unpacked()
	return content, agent.Size, err
}

func (b *bootstrap) send(s *startedAgent, packed bool) error {
	content, size, err := agentContent(b.chosen, packed)
	if err != nil {
		return err
	}
	fmt.Fprintln(s.Stdin, size)
	stalled := time.AfterFunc(uploadLimit, s.Close)
	defer stalled.Stop()
	for err == nil {
		_, err = io.CopyN(s.Stdin, content, 64<<10)
		stalled.Reset(uploadLimit)
	}
	return nil
}
