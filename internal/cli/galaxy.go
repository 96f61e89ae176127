package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fixpoint/internal/core/value"
	"fixpoint/internal/galaxy"
	"fixpoint/internal/python"
	"fixpoint/internal/report"
)

type galaxyFlags struct {
	galaxy.Installer
	file, path, format string
}

func (a *app) galaxyCommand() *cobra.Command {
	f := &galaxyFlags{Installer: galaxy.Installer{Config: a.config, Say: func(text string) { a.screen.Print(report.Plain, text) }}}
	f.Warn = func(text string) { a.warn(text) }
	command := &cobra.Command{Use: "galaxy", Short: "Install, list and create roles and collections, as ansible-galaxy does",
		Example: "  fixpoint galaxy install -r requirements.yml\n  fixpoint galaxy collection install community.general"}
	flags := command.PersistentFlags()
	flags.StringVarP(&f.Server, "server", "s", "", "the Galaxy server's `URL`, or its name in server_list")
	flags.StringVar(&f.Token, "token", "", "the server's API `KEY`")
	flags.BoolVarP(&f.IgnoreCerts, "ignore-certs", "c", false, "do not check the server's certificate")
	flags.StringVarP(&f.path, "path", "p", "", "the `DIR` of roles or collections")
	flags.IntVar(&f.Timeout, "timeout", 0, "the `SECONDS` to wait for a server's answer")
	flags.Int("api-version", 0, "the `VERSION` of the server's API; the installed Ansible then does the installing")
	alias(flags, "token", "api-key")
	alias(flags, "path", "roles-path", "collections-path")
	role := &cobra.Command{Use: "role", Short: "Install, list, create and remove roles"}
	collection := &cobra.Command{Use: "collection", Short: "Install, list, create and build collections"}
	for _, parent := range []*cobra.Command{command, role} {
		parent.AddCommand(a.galaxyInstall(f, true, parent == command), a.galaxyInit(f, "role"),
			&cobra.Command{Use: "list [ROLE]", Short: "List installed roles",
				RunE: func(_ *cobra.Command, names []string) error { return a.listRoles(f, names) }},
			&cobra.Command{Use: "remove ROLE...", Short: "Delete installed roles", Args: arguments(1, -1),
				RunE: func(_ *cobra.Command, names []string) error { return a.removeRoles(f, names) }},
			a.galaxysOwn("search", "Search a server for roles"), a.galaxysOwn("info", "Describe a role"),
			a.galaxysOwn("import", "Have a server import a role"), a.galaxysOwn("delete", "Remove a role from a server"),
			a.galaxysOwn("setup", "Manage a server's integrations"))
	}
	list := &cobra.Command{Use: "list [COLLECTION]", Short: "List installed collections",
		RunE: func(_ *cobra.Command, names []string) error { return a.listCollections(f, names) }}
	list.Flags().StringVar(&f.format, "format", "human", "human, json or yaml")
	collection.AddCommand(a.galaxyInstall(f, false, true), list, a.galaxyInit(f, "collection"), a.galaxyBuild(f),
		a.galaxysOwn("download", "Fetch collections' archives"), a.galaxysOwn("publish", "Upload a collection"),
		a.galaxysOwn("verify", "Compare installed collections with a server's"))
	command.AddCommand(onlySubcommands(role), onlySubcommands(collection))
	return onlySubcommands(command)
}

func (a *app) galaxyInstall(f *galaxyFlags, roles, collections bool) *cobra.Command {
	command := &cobra.Command{Use: "install [NAME...]", Short: "Install by name, or from a requirements file",
		RunE: func(command *cobra.Command, names []string) error {
			for _, name := range []string{"signature", "ignore-signature-status-code", "ignore-signature-status-codes", "api-version"} {
				if command.Flags().Changed(name) {
					return a.leaveToGalaxy(command.Context(), galaxy.NotNative("--"+name))
				}
			}
			return a.leaveToGalaxy(command.Context(), a.install(command.Context(), f, names, roles, collections))
		}}
	flags := command.Flags()
	flags.StringVarP(&f.file, "requirements-file", "r", "", "the `FILE` that lists what to install")
	flags.BoolVarP(&f.Force, "force", "f", false, "replace what is installed")
	flags.BoolVar(&f.ForceDeps, "force-with-deps", false, "replace what is installed, and its dependencies")
	flags.BoolVarP(&f.NoDeps, "no-deps", "n", false, "leave dependencies out")
	flags.BoolVarP(&f.IgnoreErrors, "ignore-errors", "i", false, "go on after one fails")
	flags.BoolVarP(&f.Upgrade, "upgrade", "U", false, "take newer versions of collections")
	flags.BoolVar(&f.PreReleases, "pre", false, "take pre-releases of collections too")
	flags.BoolVarP(&f.KeepGit, "keep-scm-meta", "g", false, "keep a role's .git")
	flags.BoolVar(&f.Offline, "offline", false, "ask no server for collections")
	flags.BoolVar(&f.SkipSignatures, "disable-gpg-verify", false, "install collections without checking signatures")
	flags.StringVar(&f.Keyring, "keyring", "", "have the installed Ansible check signed collections against this `FILE`")
	flags.StringVar(&f.SignatureCount, "required-valid-signature-count", "", "the `COUNT` of good signatures to ask for; with + before it, of every collection")
	flags.StringArray("signature", nil, "the `URL` of one more signature")
	flags.StringArray("ignore-signature-status-code", nil, "a `CODE` of gpg's that does not fail a signature")
	flags.StringArray("ignore-signature-status-codes", nil, "several such `CODES`")
	flags.Bool("no-cache", false, "accepted; nothing is cached")
	alias(flags, "no-cache", "clear-response-cache")
	alias(flags, "requirements-file", "role-file")
	return command
}

func (f *galaxyFlags) dirs(configured []string) (dirs []string) {
	for _, dir := range filepath.SplitList(f.path) {
		dirs = append(dirs, f.Config.Abs(dir))
	}
	return append(dirs, configured...)
}

func (a *app) install(ctx context.Context, f *galaxyFlags, names []string, roles, collections bool) (err error) {
	if (f.file == "") == (len(names) == 0) {
		return optionsError("name what to install, or a requirements file, but not both")
	}
	wanted := &galaxy.Requirements{}
	if f.file != "" {
		wanted, err = galaxy.ReadRequirements(a.config.Abs(f.file))
	}
	for i := 0; i < len(names) && err == nil; i++ {
		if roles {
			wanted.Roles = append(wanted.Roles, galaxy.Role{})
			wanted.Roles[i], err = galaxy.ParseRole(names[i])
		} else {
			wanted.Collections = append(wanted.Collections, galaxy.Collection{})
			wanted.Collections[i], err = galaxy.ParseCollection(names[i])
		}
	}
	if err != nil {
		return err
	}
	f.MayHandOver = python.NewFinder(a.config).Installation() != nil
	f.RolesDir = append(f.dirs(a.config.RolesPaths), a.config.Abs("roles"))[0]
	f.CollectionsDir = append(f.dirs(a.config.CollectionsPaths), a.config.Abs("collections"))[0]
	if roles {
		err = f.InstallRoles(ctx, wanted.Roles)
	}
	if roles && f.path != "" && len(wanted.Collections) > 0 {
		a.warn("With a path for roles, the file's collections are left out. Install them with: collection install -r " + f.file)
	} else if collections && err == nil {
		err = f.InstallCollections(ctx, wanted.Collections)
	}
	return err
}

func named(found []galaxy.Installed, names []string) []galaxy.Installed {
	return slices.DeleteFunc(found, func(one galaxy.Installed) bool { return len(names) > 0 && !slices.Contains(names, one.Name) })
}

func (a *app) listRoles(f *galaxyFlags, names []string) error {
	for _, dir := range f.dirs(a.config.RolesPaths) {
		for i, role := range named(galaxy.Roles(dir), names) {
			if i == 0 {
				f.Say("# " + dir)
			}
			f.Say("- " + role.Name + ", " + cmp.Or(role.Version, "(unknown version)"))
		}
	}
	return nil
}

func (a *app) removeRoles(f *galaxyFlags, names []string) error {
	var roles []galaxy.Installed
	for _, dir := range f.dirs(a.config.RolesPaths) {
		roles = append(roles, galaxy.Roles(dir)...)
	}
	for _, name := range names {
		i := slices.IndexFunc(roles, func(role galaxy.Installed) bool { return role.Name == name })
		if i < 0 {
			f.Say("- " + name + " is not installed, skipping.")
		} else if err := os.RemoveAll(roles[i].Path); err != nil {
			return err
		} else {
			f.Say("- successfully removed " + name)
		}
	}
	return nil
}

func (a *app) listCollections(f *galaxyFlags, names []string) error {
	all := value.NewDict()
	for _, root := range f.dirs(python.NewFinder(a.config).CollectionRoots()) {
		collections := named(galaxy.Collections(root), names)
		if len(collections) == 0 {
			continue
		}
		dir, versions, width := filepath.Dir(filepath.Dir(collections[0].Path)), value.NewDict(), len("Collection")
		for _, c := range collections {
			versions.Set(c.Name, value.NewDict("version", c.Version))
			width = max(width, len(c.Name))
		}
		all.Set(dir, versions)
		if f.format != "human" {
			continue
		}
		f.Say(fmt.Sprintf("\n# %s\n%-*s Version\n%s -------", dir, width, "Collection", strings.Repeat("-", width)))
		for _, c := range collections {
			f.Say(fmt.Sprintf("%-*s %s", width, c.Name, c.Version))
		}
	}
	if f.format == "human" {
		return nil
	}
	text, err := encodeAs(f.format, all)
	f.Say(text)
	return err
}
