package system

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/change"
)

type arguments []string

func (a *arguments) addIf(condition bool, args ...string) {
	if condition {
		*a = append(*a, args...)
	}
}

func (a *arguments) addLimits(prefix string, options AccountOptions) {
	if options.MinID != nil {
		*a = append(*a, "-K", fmt.Sprintf("%s_MIN=%d", prefix, *options.MinID))
	}
	if options.MaxID != nil {
		*a = append(*a, "-K", fmt.Sprintf("%s_MAX=%d", prefix, *options.MaxID))
	}
}

// accountTool returns a command of the shadow suite, which must not be cut short.
func (s *System) accountTool(program string, args arguments, name string) Command {
	command := s.Tool(program, append(args, "--", name)...)
	command.Finish = true
	return command
}

// runAll runs commands until one fails, and joins their output.
func (s *System) runAll(commands []Command) (output Output, err error) {
	for _, command := range commands {
		step, err := s.MustQuery(command)
		output.Stdout += step.Stdout
		output.Stderr += step.Stderr
		if err != nil {
			return output, err
		}
	}
	return output, nil
}

func (s *System) userCommands(before, after change.UserState, options AccountOptions) []Command {
	var args arguments
	program := "usermod"
	adding := !before.Exists()
	if adding {
		program = "useradd"
		before = s.NewUser(after.Name, options.System)
		args.addIf(options.System, "-r")
		args.addIf(options.NoOwnGroup && after.GID == Choose, "-N")
		args.addIf(options.CreateHome, "-m")
		args.addIf(!options.CreateHome, "-M")
		args.addIf(options.CreateHome && options.Skeleton != "", "-k", options.Skeleton)
		args.addIf(options.CreateHome && options.Umask != "", "-K", "UMASK="+options.Umask)
		args.addIf(options.SELinuxUser != "", "-Z", options.SELinuxUser)
		args.addLimits("UID", options)
	}
	args.addIf(after.UID != before.UID, "-u", strconv.Itoa(after.UID))
	args.addIf(after.UID != before.UID && options.NonUnique, "-o")
	args.addIf(after.GID != before.GID, "-g", strconv.Itoa(after.GID))
	added := slices.DeleteFunc(slices.Clone(after.Groups), func(name string) bool { return slices.Contains(before.Groups, name) })
	onlyJoins := len(added) > 0 && len(after.Groups) == len(before.Groups)+len(added)
	if onlyJoins && !adding {
		args = append(args, "-a", "-G", strings.Join(added, ",")) // leaves groups of a directory service alone
	} else {
		args.addIf(!slices.Equal(after.Groups, before.Groups), "-G", strings.Join(after.Groups, ","))
	}
	args.addIf(after.Comment != before.Comment, "-c", after.Comment)
	args.addIf(after.Home != before.Home, "-d", after.Home)
	args.addIf(after.Home != before.Home && options.MoveHome && !adding, "-m")
	namesShell := adding && options.ShellGiven
	args.addIf(after.Shell != before.Shell || namesShell, "-s", after.Shell)
	args.addIf(after.Expires != before.Expires, "-e", expiryDate(after.Expires))
	args.addIf(after.Inactive != before.Inactive, "-f", strconv.Itoa(after.Inactive))
	passwordDiffers := adding || after.Password != before.Password
	newPassword := options.PasswordHash != nil && passwordDiffers
	args.addIf(!newPassword && !adding && after.Locked && !before.Locked, "-L")
	args.addIf(!newPassword && !adding && !after.Locked && before.Locked, "-U")

	var commands []Command
	if len(args) > 0 {
		commands = append(commands, s.accountTool(program, args, after.Name))
	}
	if newPassword {
		// Through standard input, since any user can read a process's arguments.
		hash := *options.PasswordHash
		if after.Locked {
			hash = "!" + hash
		}
		command := s.Tool("chpasswd", "-e")
		command.Stdin = strings.NewReader(after.Name + ":" + hash + "\n")
		command.Finish = true
		commands = append(commands, command)
	}
	var ageing arguments
	ageing.addIf(after.MinAge != before.MinAge, "-m", strconv.Itoa(after.MinAge))
	ageing.addIf(after.MaxAge != before.MaxAge, "-M", strconv.Itoa(after.MaxAge))
	ageing.addIf(after.Warn != before.Warn, "-W", strconv.Itoa(after.Warn))
	if len(ageing) > 0 {
		commands = append(commands, s.accountTool("chage", ageing, after.Name))
	}
	return commands
}

// expiryDays reads a date or a number of days, as useradd does. Anything else is never.
func expiryDays(text string) int {
	if date, err := time.Parse("2006-1-2", text); err == nil {
		return int(date.Unix() / 86400)
	}
	if days, err := strconv.Atoi(text); err == nil {
		return days
	}
	return -1
}

func expiryDate(days int) string {
	if days < 0 {
		return ""
	}
	return time.Unix(int64(days)*86400, 0).UTC().Format(time.DateOnly)
}
