package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// An edition is what the foot of each page says.
type edition struct{ version, date string }

// A page is roff in the making. cobra's own generator reads help as Markdown, and drops the names of arguments.
type page struct{ strings.Builder }

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

// manPage describes a command. Those in groups have pages of their own, and other subcommands share this one.
func manPage(command *cobra.Command, e edition) string {
	var p page
	p.macro(`.TH %s 1 %s "fixpoint %s" "fixpoint manual"`+"\n.nh\n.ad l\n.SH NAME", strings.ToUpper(pageName(command)), e.date, e.version)
	p.text(pageName(command) + " - " + command.Short)
	p.macro(".SH SYNOPSIS")
	if command.HasSubCommands() {
		p.text(command.CommandPath() + " COMMAND [flags]")
	} else {
		p.text(command.UseLine())
	}
	p.macro(".SH DESCRIPTION")
	p.text(cmp.Or(command.Long, command.Short+"."))
	p.macro(".SH OPTIONS")
	p.flags(command.LocalFlags())
	p.flags(command.InheritedFlags())
	if command.HasSubCommands() {
		p.macro(".SH COMMANDS")
		p.commands(command)
	}
	if command.Example != "" {
		p.macro(".SH EXAMPLES\n.nf")
		p.text(command.Example)
		p.macro(".fi")
	}
	p.macro(`.SH "SEE ALSO"`)
	if command.Name() != "fixpoint" {
		p.macro(".BR fixpoint (1).")
	}
	p.text("The manual is in share/doc/fixpoint, such as /usr/share/doc/fixpoint/README.md.")
	return p.String()
}

func (p *page) commands(parent *cobra.Command) {
	for _, group := range parent.Groups() {
		p.macro(".SS %s", strings.TrimSuffix(group.Title, ":"))
		for _, command := range parent.Commands() {
			if command.GroupID == group.ID {
				p.macro(".TP\n.BR %s (1)", escape(pageName(command)))
				p.text(command.Short)
			}
		}
	}
	for _, command := range parent.Commands() {
		if command.GroupID == "" {
			p.macro(`.SS "%s"`, escape(command.UseLine()))
			p.text(cmp.Or(command.Long, command.Short+"."))
			p.flags(command.LocalFlags())
			p.commands(command)
		}
	}
}

func (p *page) flags(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		names := "--" + flag.Name
		if flag.Shorthand != "" {
			names = "-" + flag.Shorthand + ", " + names
		}
		argument, usage := pflag.UnquoteUsage(flag)
		if flag.NoOptDefVal != "" {
			argument = ""
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		p.macro(".TP\n"+`\fB%s\fR \fI%s\fR`, escape(names), escape(argument))
		p.text(usage)
	})
}

func (p *page) macro(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			p.macro(".PP")
		} else {
			p.macro(`\&%s`, escape(line)) // \& keeps a leading dot from being a request
		}
	}
}

func escape(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`).Replace(text)
}
