package cli

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"fixpoint/internal/cli/manual"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/report"
)

type docFlags struct {
	list, snippet, json, reference bool
	onlyAnsible                    bool // a flag asks for what only Ansible's own program shows
	kind, playbookDir              string
	modulePaths                    []string
}

func (a *app) docCommand() *cobra.Command {
	var f docFlags
	command := &cobra.Command{Use: "doc [flags] [MODULE...]", Short: "Show a module's manual, as ansible-doc does",
		Example: "  fixpoint doc lineinfile\n  fixpoint doc --list",
		RunE: func(command *cobra.Command, names []string) error {
			if f.kind != "module" || f.onlyAnsible {
				return a.docOfPlugins(command.Context(), &f, command.Flags(), names)
			}
			return a.doc(&f, names)
		}}
	flags := command.Flags()
	flags.BoolVarP(&f.list, "list", "l", false, "list modules, or those of the named collections")
	flags.BoolVarP(&f.snippet, "snippet", "s", false, "show a task to start from")
	flags.BoolVarP(&f.json, "json", "j", false, "write JSON")
	flags.BoolVar(&f.reference, "reference", false, "write every native module's options as Markdown")
	flags.StringVarP(&f.kind, "type", "t", "module", "the `TYPE` of plugin, or role or keyword")
	flags.BoolVarP(&f.onlyAnsible, "list_files", "F", false, "list plugins with their files")
	flags.BoolVar(&f.onlyAnsible, "metadata-dump", false, "write every manual as JSON")
	flags.Bool("no-fail-on-errors", false, "with --metadata-dump, report errors in the JSON")
	flags.StringP("entry-point", "e", "", "the `NAME` of a role's entry point")
	flags.StringArrayP("roles-path", "r", nil, "more `DIRS` of roles")
	flags.StringVar(&f.playbookDir, "playbook-dir", a.config.Text("PLAYBOOK_DIR"), "look for library and collections in this `DIR`")
	flags.StringArrayVarP(&f.modulePaths, "module-path", "M", nil, "more `DIRS` of modules, separated by colons")
	return command
}

func (a *app) doc(f *docFlags, names []string) error {
	switch {
	case f.reference:
		a.screen.Print(report.Plain, manual.Reference())
		return nil
	case !f.list && len(names) == 0:
		return optionsError("name a module, or use --list")
	}
	a.addModulePaths(f.modulePaths)
	modules, data := resolve.New(a.config), value.NewDict()
	modules.AddPlaybookDir(a.config.Abs(f.playbookDir))
	if f.list {
		summaries := manual.List(modules, names)
		for _, name := range slices.Sorted(maps.Keys(summaries)) {
			data.Set(name, summaries[name])
			if !f.json {
				a.screen.Print(report.Plain, fmt.Sprintf("%-44s %s", name, summaries[name]))
			}
		}
		names = nil
	}
	for _, name := range names {
		page, err := manual.Find(modules, name)
		switch {
		case err != nil:
			return err
		case f.json:
			data.Set(name, page.Data())
		case f.snippet:
			a.screen.Print(report.Plain, page.Snippet())
		default:
			a.screen.Print(report.Plain, page.Text())
		}
	}
	if !f.json {
		return nil
	}
	text, err := value.NiceJSON().Encode(data)
	a.screen.Print(report.Plain, text)
	return err
}

func (a *app) addModulePaths(options []string) {
	for _, dirs := range options {
		for _, dir := range slices.Backward(filepath.SplitList(dirs)) {
			a.config.ModulePaths = slices.Insert(a.config.ModulePaths, 0, a.config.Abs(dir))
		}
	}
}
