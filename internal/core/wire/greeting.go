package wire

import (
	"fmt"
	"strings"
)

// AgentFlag, as its first argument, makes a fixpoint executable act as the agent.
const AgentFlag = "--fixpoint-agent"

const greetingWord = "fixpoint-agent"

// Greeting is the line that an agent prints before any frame. See Reply.Login.
func Greeting(login uint64) string { return fmt.Sprintf("%s %s %d\n", greetingWord, Protocol(), login) }

// ParseGreeting reports whether line is a greeting, and fails if it is of another protocol.
func ParseGreeting(line string) (login uint64, ok bool, err error) {
	rest, ok := strings.CutPrefix(line, greetingWord+" ")
	if !ok {
		return 0, false, nil
	}
	var theirs string
	if _, err := fmt.Sscan(rest, &theirs, &login); err != nil || theirs != Protocol() {
		return 0, true, fmt.Errorf("the agent speaks protocol %q and the controller %q: rebuild fixpoint", theirs, Protocol())
	}
	return login, true, nil
}
