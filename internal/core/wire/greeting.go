package wire

import (
	"fmt"
	"strings"
)

// AgentFlag, as its first argument, makes a fixpoint executable act as the agent.
const AgentFlag = "--fixpoint-agent"

const greetingWord = "fixpoint-agent"

// A Greeting is what an agent says of itself, in a line before any frame.
type Greeting struct {
	UID       int
	Passwords uint64 // as Reply.Passwords
	Session   uint64 // changes with the files that shape a new connection: limits, environment, PAM
	OldGroups bool   // the agent's groups are not those that its account has now
	Opaque    bool   // the shell's start-up files do things of which there is no telling what they depend on
	Fleeting  bool   // and what they do has reached the agent, even if sudo has reset its environment
	Timed     bool   // sudo may end the agent after a time that is meant for one task
}

// Line returns the greeting as it is sent.
func (g Greeting) Line() string {
	return fmt.Sprintln(greetingWord, Protocol(), g.UID, g.Passwords, g.Session, g.OldGroups, g.Opaque, g.Fleeting, g.Timed)
}

// ParseGreeting reports whether line is a greeting, and fails if it is of another protocol.
func ParseGreeting(line string) (g Greeting, ok bool, err error) {
	rest, ok := strings.CutPrefix(line, greetingWord+" ")
	if !ok {
		return g, false, nil
	}
	var theirs string
	_, err = fmt.Sscan(rest, &theirs, &g.UID, &g.Passwords, &g.Session, &g.OldGroups, &g.Opaque, &g.Fleeting, &g.Timed)
	if err != nil || theirs != Protocol() {
		return g, true, fmt.Errorf("the agent speaks protocol %q and the controller %q: rebuild fixpoint", theirs, Protocol())
	}
	return g, true, nil
}
