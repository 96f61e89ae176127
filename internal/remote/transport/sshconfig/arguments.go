package sshconfig

import (
	"fmt"
	"strings"
)

const (
	flagsWithArgument = "FJScilmop"
	flagsOfNoEffect   = "2CMTkqtvx"
)

// parseArgs reads ssh's command line, up to a flag that only ssh knows.
func (s *Settings) parseArgs(args []string) error {
	for len(args) > 0 {
		flags, isFlag := strings.CutPrefix(args[0], "-")
		if !isFlag {
			s.Beyond = args[0]
			return nil
		}
		args = args[1:]
		for flags != "" {
			flag, argument := flags[:1], ""
			flags = flags[1:]
			switch {
			case !strings.Contains(flagsWithArgument, flag):
			case flags != "":
				argument, flags = flags, ""
			case len(args) > 0:
				argument, args = args[0], args[1:]
			default:
				return fmt.Errorf("ssh option -%s needs an argument", flag)
			}
			if err := s.option(flag, argument); err != nil || s.Beyond != "" {
				return err
			}
		}
	}
	return nil
}

// option applies one flag. Some give way to an earlier value, as settings do, and others replace it.
func (s *Settings) option(flag, argument string) error {
	words := []string{argument}
	switch flag {
	case "F":
		s.File = argument
	case "o":
		d, err := parseDirective(argument)
		if err != nil {
			return fmt.Errorf("ssh option -o %s: %w", argument, err)
		}
		s.set(d)
	case "i":
		s.set(directive{"identityfile", words})
	case "p":
		s.set(directive{"port", words})
	case "l":
		s.set(directive{"user", words})
	case "J":
		s.set(directive{"proxyjump", words})
	case "c":
		s.values["ciphers"] = words
	case "m":
		s.values["macs"] = words
	case "S":
		s.values["controlpath"] = words
	case "A":
		s.values["forwardagent"] = []string{"yes"}
	case "a":
		s.values["forwardagent"] = []string{"no"}
	case "4":
		s.values["addressfamily"] = []string{"inet"}
	case "6":
		s.values["addressfamily"] = []string{"inet6"}
	default:
		if !strings.Contains(flagsOfNoEffect, flag) {
			s.Beyond = "-" + flag
		}
	}
	return nil
}
