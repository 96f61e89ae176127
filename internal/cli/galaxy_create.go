package cli

import (
	"github.com/spf13/cobra"

	"fixpoint/internal/galaxy"
	"fixpoint/internal/load/source"
	"fixpoint/internal/project"
)

// galaxyInit is init for a kind: role or collection.
func (a *app) galaxyInit(f *galaxyFlags, kind string) *cobra.Command {
	var skeleton galaxy.Skeleton
	var parent string
	var extraVars []string
	create, setting := f.InitCollection, "GALAXY_COLLECTION_SKELETON"
	command := &cobra.Command{Use: "init NAME", Short: "Start a new " + kind, Args: arguments(1, 1)}
	flags := command.Flags()
	if kind == "role" {
		create, setting = f.InitRole, "GALAXY_ROLE_SKELETON"
		flags.StringVar(&skeleton.RoleType, "type", "default", "the `TYPE` of role, which a skeleton sees as role_type")
		flags.Bool("offline", false, "accepted; no server is asked")
	}
	flags.StringVar(&parent, "init-path", ".", "the `DIR` to make it in")
	flags.StringVar(&skeleton.Dir, kind+"-skeleton", a.config.Text(setting), "a `DIR` to start from, whose .j2 files are rendered")
	flags.StringArrayVarP(&extraVars, "extra-vars", "e", nil, "`VARS` for the skeleton: key=value, YAML, JSON or @FILE")
	flags.BoolVarP(&f.Force, "force", "f", false, "delete what is there already")
	command.RunE = func(command *cobra.Command, names []string) (err error) {
		if skeleton.Dir != "" {
			skeleton.Dir = a.config.Abs(skeleton.Dir)
		}
		skeleton.Vars, err = project.ExtraVars(a.config, &source.Loader{DuplicateKeys: "ignore"}, extraVars)
		if err != nil {
			return err
		}
		return a.leaveToGalaxy(command.Context(), create(command.Context(), a.config.Abs(parent), names[0], skeleton))
	}
	return command
}

func (a *app) galaxyBuild(f *galaxyFlags) *cobra.Command {
	var output string
	command := &cobra.Command{Use: "build [DIR...]", Short: "Make a collection's archive, from its galaxy.yml",
		RunE: func(command *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				dirs = []string{"."}
			}
			for _, dir := range dirs {
				if err := f.Build(a.config.Abs(dir), a.config.Abs(output)); err != nil {
					return a.leaveToGalaxy(command.Context(), err)
				}
			}
			return nil
		}}
	command.Flags().StringVar(&output, "output-path", ".", "the `DIR` to put it in")
	command.Flags().BoolVarP(&f.Force, "force", "f", false, "replace an archive that is there already")
	return command
}
