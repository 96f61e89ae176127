package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/network/device"
)

// CLICommand runs one command.
type CLICommand struct {
	Command  string   `arg:"command,required" doc:"The command."`
	Prompt   []string `arg:"prompt" doc:"Patterns of the questions that it may ask."`
	Answer   []string `arg:"answer" doc:"The answer to each."`
	SendOnly bool     `arg:"sendonly" doc:"Do not wait for a reply."`
	Newline  bool     `arg:"newline" default:"true" doc:"End each answer with a line break."`
	CheckAll bool     `arg:"check_all" doc:"Accepted; each question is answered once, whatever their order."`
}

func (c CLICommand) command() (device.Command, error) {
	command := device.Command{Text: strings.TrimRight(c.Command, "\r\n"), SendOnly: c.SendOnly, NoNewline: !c.Newline}
	if len(c.Prompt) > 0 && len(c.Answer) == 0 || c.CheckAll && len(c.Prompt) != len(c.Answer) {
		return command, fmt.Errorf("%q has %d prompts and %d answers", device.Mask(c.Command), len(c.Prompt), len(c.Answer))
	}
	for i, prompt := range c.Prompt {
		if _, err := regexp.Compile(prompt); err != nil {
			return command, lacking("the prompt %q is not one of Go's patterns: %w", prompt, err)
		}
		answer := c.Answer[0]
		if i < len(c.Answer) {
			answer = c.Answer[i]
		}
		command.Questions = append(command.Questions, device.Question{Pattern: prompt, Answer: strings.TrimSuffix(answer, "\n")})
	}
	return command, nil
}

// Run implements the action.
func (c CLICommand) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	command, err := c.command()
	if err != nil {
		return action.Outcome{}, err
	}
	if err := call.Device.Admit(mayAlter(command)); err != nil {
		return action.Outcome{}, err
	}
	if call.Mode != wire.Live && !strings.HasPrefix(c.Command, "show") {
		if call.Mode == wire.Check {
			return action.Outcome{}, fmt.Errorf("only show commands are supported in check mode, not %q", device.Mask(c.Command))
		}
		call.Device.Record([]string{c.Command}, nil)
		return action.Outcome{Result: value.NewDict("changed", false, "stdout", value.Unknown{}, "stdout_lines", value.Unknown{})}, nil
	}
	shell, err := shellOf(ctx, call, "")
	if err != nil {
		return action.Outcome{}, err
	}
	reply, err := shell.Run(ctx, command)
	result := value.NewDict("changed", false, "stdout", reply)
	if parsed, notJSON := value.ParseJSON(reply); notJSON == nil {
		result.Set("json", parsed)
	}
	return action.Outcome{Result: result}, err
}

// commandOf reads an entry that is a command's text, or a mapping with the text under key.
func commandOf(entry value.Value, key string) (device.Command, error) {
	details, ok := entry.(*value.Dict)
	if !ok {
		return device.Command{Text: strings.TrimRight(value.Str(entry), "\r\n")}, nil
	}
	details = details.Copy()
	if text, found := details.Delete(key); found {
		details.Set("command", text)
	}
	for _, name := range []string{"prompt", "answer"} { // a comma does not part these
		if v := details.Get(name); v != nil && details.List(name) == nil {
			details.Set(name, value.NewList(v))
		}
	}
	var c CLICommand
	if err := (argspec.Decoder{}).Decode(argspec.Of(&c), details, &c); err != nil {
		return device.Command{}, lacking("%w", err)
	}
	return c.command()
}

// IOSCommand runs commands until their replies meet conditions.
type IOSCommand struct {
	Commands []value.Value `arg:"commands,required" doc:"Commands, each as text or with command, prompt and answer."`
	WaitFor  []string      `arg:"wait_for" alias:"waitfor" doc:"Conditions such as result[0] contains IOS."`
	Match    string        `arg:"match" default:"all" choices:"all,any" doc:"How many of them must hold."`
	Retries  int           `arg:"retries" default:"9" doc:"How often to run the commands again."`
	Interval int           `arg:"interval" default:"1" doc:"Seconds between tries."`
}

// Run implements the action.
func (c IOSCommand) Run(ctx context.Context, call *action.Call) (action.Outcome, error) {
	for _, condition := range c.WaitFor {
		if _, err := holds(condition, slices.Repeat([]string{"0"}, len(c.Commands))); err != nil {
			return action.Outcome{}, lacking("%w", err)
		}
	}
	result := value.NewDict("changed", false)
	var commands []device.Command
	var withheld []string
	for _, entry := range c.Commands {
		command, err := commandOf(entry, "command")
		switch {
		case err != nil:
			return action.Outcome{}, err
		case call.Mode == wire.Live || strings.HasPrefix(command.Text, "show"):
			commands = append(commands, command)
		case call.Mode == wire.Check:
			warn(result, "Only show commands are supported when using check mode, not executing %s", command.Text)
		default:
			withheld = append(withheld, command.Text)
		}
	}
	if err := call.Device.Admit(mayAlter(commands...)); err != nil {
		return action.Outcome{}, err
	}
	if len(withheld) > 0 {
		call.Device.Record(withheld, nil)
		result.Update(value.NewDict("stdout", value.Unknown{}, "stdout_lines", value.Unknown{}))
		return action.Outcome{Result: result}, nil
	}
	shell, err := shellOf(ctx, call, "")
	if err != nil {
		return action.Outcome{}, err
	}
	return action.Outcome{Result: result}, c.await(ctx, shell, commands, result)
}

func (c IOSCommand) await(ctx context.Context, shell *device.Shell, commands []device.Command, result *value.Dict) (err error) {
	unmet := slices.Clone(c.WaitFor)
	for try := 0; ; try++ {
		replies, lines := make([]string, len(commands)), value.NewList()
		for i, command := range commands {
			replies[i], err = shell.Run(ctx, command)
			if err != nil {
				return err
			}
			lines.Append(value.ListOf(strings.Split(replies[i], "\n")))
		}
		unmet = slices.DeleteFunc(unmet, func(condition string) bool {
			ok, mistake := holds(condition, replies)
			err = errors.Join(err, mistake)
			return ok
		})
		if err != nil || len(unmet) == 0 || c.Match == "any" && len(unmet) < len(c.WaitFor) {
			result.Update(value.NewDict("stdout", value.ListOf(replies), "stdout_lines", lines))
			return err
		}
		if try >= c.Retries {
			result.Update(value.NewDict("failed", true, "msg", "One or more conditional statements have not been satisfied", "failed_conditions", value.ListOf(unmet)))
			return nil
		}
		if err := clock.Sleep(ctx, time.Duration(c.Interval)*time.Second); err != nil {
			return err
		}
	}
}

// holds evaluates a condition of the form result[N] [not] OPERATOR VALUE.
func holds(condition string, replies []string) (bool, error) {
	words, err := shlex.Split(condition)
	negated := len(words) == 4 && (words[1] == "not" || words[2] == "not")
	if negated {
		words = slices.Delete(words, slices.Index(words, "not"), slices.Index(words, "not")+1)
	}
	var index int
	if err == nil && len(words) == 3 {
		index, err = strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(words[0], "result["), "]"))
	}
	if err != nil || len(words) != 3 || index < 0 || index >= len(replies) {
		return false, fmt.Errorf("wait_for %q must read like result[0] contains 'some text', and name a command that ran", condition)
	}
	reply, wanted := replies[index], words[2]
	switch words[1] {
	case "contains":
		return strings.Contains(reply, wanted) != negated, nil
	case "matches":
		pattern, err := regexp.Compile("(?m)" + wanted)
		return err == nil && pattern.MatchString(reply) != negated, err
	case "eq", "==":
		return (reply == wanted) != negated, nil
	case "neq", "ne", "!=":
		return (reply != wanted) != negated, nil
	}
	orders, known := map[string][]int{"gt": {1}, ">": {1}, "ge": {0, 1}, ">=": {0, 1}, "lt": {-1}, "<": {-1}, "le": {-1, 0}, "<=": {-1, 0}}[words[1]]
	x, xErr := strconv.ParseFloat(reply, 64)
	y, yErr := strconv.ParseFloat(wanted, 64)
	if !known || xErr != nil || yErr != nil {
		return false, fmt.Errorf("wait_for %q has an unknown operator, or compares what is not a number", condition)
	}
	return slices.Contains(orders, cmp.Compare(x, y)) != negated, nil
}

// mayAlter returns the commands that do more than show.
func mayAlter(commands ...device.Command) (lines []string) {
	for _, command := range commands {
		if !strings.HasPrefix(command.Text, "show") {
			lines = append(lines, command.Text)
		}
	}
	return lines
}
