package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"fixpoint/internal/cli/listing"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/yamlout"
	"fixpoint/internal/load/config"
	"fixpoint/internal/report"
)

type configFlags struct {
	file, kind, format    string
	onlyChanged, disabled bool
}

func (f *configFlags) settings(cfg *config.Config) []*config.Setting {
	return listing.Settings(cfg, f.kind != "base", f.onlyChanged)
}

// encodeAs writes data as JSON if that is the format, and else as YAML.
func encodeAs(format string, data value.Value) (string, error) {
	if format == "json" {
		return value.NiceJSON().Encode(data)
	}
	return yamlout.Style{SortKeys: true}.Encode(data)
}

func (a *app) configCommand() *cobra.Command {
	var f configFlags
	command := onlySubcommands(&cobra.Command{Use: "config", Short: "Show settings, as ansible-config does", Example: "  fixpoint config dump --only-changed"})
	flags := command.PersistentFlags()
	flags.StringVarP(&f.file, "config", "c", "", "read this `FILE` instead of the ansible.cfg that would be found")
	flags.StringVarP(&f.kind, "type", "t", "base", "base, or all for the options of plugins too")
	flags.StringVarP(&f.format, "format", "f", "", "json or yaml; for init and validate, ini or env")
	add := func(name, summary string, text func(cfg *config.Config) (string, error)) *cobra.Command {
		sub := &cobra.Command{Use: name, Short: summary, Args: arguments(0, 0), RunE: func(*cobra.Command, []string) (err error) {
			cfg := a.config
			if f.file != "" {
				cfg, err = config.LoadFile(cfg.World, cfg.Abs(f.file))
				if err != nil {
					return optionsError("%w", err)
				}
			}
			a.warn(cfg.Warnings...)
			if err := cfg.CheckRestrictions(); err != nil {
				a.warn(err.Error())
			}
			out, err := text(cfg)
			if err == nil {
				a.screen.Print(report.Plain, out)
			}
			return err
		}}
		command.AddCommand(sub)
		return sub
	}
	add("list", "List every setting and how it is set", func(cfg *config.Config) (string, error) {
		return encodeAs(f.format, listing.Definitions(f.settings(cfg)))
	})
	dump := add("dump", "Show each setting's value and origin", func(cfg *config.Config) (string, error) {
		if f.format == "json" || f.format == "yaml" {
			return encodeAs(f.format, listing.Dump(f.settings(cfg)))
		}
		return listing.DumpText(f.settings(cfg)), nil
	})
	dump.Flags().BoolVar(&f.onlyChanged, "only-changed", false, "leave out the defaults")
	alias(dump.Flags(), "only-changed", "changed-only")
	add("view", "Show the configuration file", func(cfg *config.Config) (string, error) {
		text, err := os.ReadFile(cfg.File)
		if err != nil {
			return "", optionsError("invalid or no config file was supplied")
		}
		return string(text), nil
	})
	add("init", "Write a configuration with the defaults", func(cfg *config.Config) (string, error) {
		return listing.Starter(f.settings(cfg), f.format == "env", f.disabled), nil
	}).Flags().BoolVar(&f.disabled, "disabled", false, "comment every line out")
	add("validate", "Check that every key names a setting", func(cfg *config.Config) (string, error) {
		unknown, variables := cfg.UnknownKeys()
		if f.format == "env" {
			unknown = variables
		}
		if len(unknown) > 0 {
			return "", fmt.Errorf("these name no setting:\n%s", strings.Join(unknown, "\n"))
		}
		return "All configurations seem valid!", nil
	})
	return command
}
