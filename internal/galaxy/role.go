package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/yamlout"
)

const installInfo = "meta/.galaxy_install_info"

// A Role is a role to install.
type Role struct {
	Name, Source, Version string
	Git                   bool
	dependency            bool
}

// ParseRole reads "source[,version[,name]]", or a mapping with src, version, name and scm.
func ParseRole(entry value.Value) (Role, error) {
	fields, isMapping := entry.(*value.Dict)
	written := value.Str(entry)
	if isMapping {
		written = cmp.Or(field(fields, "src"), field(fields, "role"), field(fields, "name"))
	}
	parts := append(strings.Split(written, ","), "", "")
	role := Role{Version: cmp.Or(field(fields, "version"), parts[1]), Name: parts[2]}
	role.Source, role.Git = strings.CutPrefix(strings.TrimSpace(parts[0]), "git+")
	scm := field(fields, "scm")
	if cmp.Or(scm, "git") != "git" || strings.HasPrefix(role.Source, "hg+") {
		return role, NotNative("any scm but git")
	}
	onGitHub := isMapping && strings.HasPrefix(role.Source, "http") && strings.Contains(role.Source, "github.com")
	isRepository := onGitHub && !strings.HasSuffix(role.Source, ".tar.gz")
	if scm == "git" || isRepository {
		role.Git = true
	}
	if fields.Has("src") {
		role.Name = cmp.Or(field(fields, "name"), field(fields, "role"), role.Name)
	}
	if role.Name == "" {
		role.Name = strings.TrimSuffix(strings.TrimSuffix(filepath.Base(role.Source), ".git"), ".tar.gz")
	}
	if entry == nil || role.Source == "" || !filepath.IsLocal(role.Name) || filepath.Clean(role.Name) == "." {
		return role, fmt.Errorf("%q does not name a role", role.Name)
	}
	return role, nil
}

// InstallRoles installs roles and what they depend on.
func (in *Installer) InstallRoles(ctx context.Context, roles []Role) error {
	for i := 0; i < len(roles); i++ {
		role := roles[i]
		dependencies, err := in.installRole(ctx, role)
		if err := in.tolerate(role.Name, err); err != nil {
			return err
		}
		for _, dependency := range dependencies {
			if !in.NoDeps && !slices.ContainsFunc(roles, func(r Role) bool { return r.Name == dependency.Name }) {
				in.Say("- adding dependency: " + dependency.Name)
				roles = append(slices.Clip(roles), dependency)
			}
		}
	}
	return nil
}

func (in *Installer) installRole(ctx context.Context, role Role) ([]Role, error) {
	dest := filepath.Join(in.RolesDir, role.Name)
	if _, err := os.Stat(dest); err == nil && !in.replaces(role.dependency) {
		version := cmp.Or(installedRoleVersion(dest), "unknown version")
		if role.Version != "" && role.Version != version {
			in.Say(fmt.Sprintf("- %s (%s) is already installed - use --force to change version to %s", role.Name, version, role.Version))
		} else {
			in.Say(fmt.Sprintf("- %s (%s) is already installed, skipping.", role.Name, version))
		}
		return roleDependencies(dest)
	}
	scratch, remove, err := stage(in.RolesDir)
	if err != nil {
		return nil, err
	}
	defer remove()
	content := filepath.Join(scratch, "content")
	role.Version, err = in.fetchRole(ctx, role, content)
	if err != nil {
		return nil, err
	}
	content, err = roleRoot(content)
	if err != nil {
		return nil, err
	}
	info, _ := yamlout.Style{}.Encode(value.NewDict("install_date", time.Now().UTC().Format(time.ANSIC), "version", role.Version))
	if err := os.WriteFile(filepath.Join(content, installInfo), []byte(info), 0o644); err != nil {
		return nil, err
	}
	in.Say(fmt.Sprintf("- extracting %s to %s", role.Name, dest))
	if err := replaceDir(content, dest, scratch); err != nil {
		return nil, err
	}
	in.Say(strings.Replace(fmt.Sprintf("- %s (%s) was installed successfully", role.Name, role.Version), " ()", "", 1))
	return roleDependencies(dest)
}

func (in *Installer) fetchRole(ctx context.Context, role Role, dir string) (version string, err error) {
	if role.Git {
		return role.Version, in.checkout(ctx, role.Source, role.Version, dir)
	}
	info, err := os.Stat(in.Config.Abs(role.Source))
	isFile := err == nil && !info.IsDir()
	if isFile || strings.Contains(role.Source, "://") {
		return role.Version, in.unpack(ctx, nil, role.Source, "", dir)
	}
	servers, err := in.serversFor("")
	for _, s := range servers {
		var address string
		address, version, err = s.findRole(ctx, role)
		if err == nil {
			in.Say("- downloading role from " + address)
			return version, in.unpack(ctx, s, address, "", dir)
		}
		if errors.Is(err, errNotFound) {
			continue
		}
		if s.api != nil || len(servers) == 1 {
			break
		}
		in.warn(fmt.Sprintf("A server is passed over for %s: %v", role.Name, err))
	}
	return "", err
}

type roleRelease struct {
	Name     string
	Download string `json:"download_url"`
}

func (s *server) findRole(ctx context.Context, role Role) (address, version string, err error) {
	dot := strings.LastIndexByte(role.Source, '.')
	if dot < 0 {
		return "", "", fmt.Errorf("a role from Galaxy is named owner.name, not %q", role.Source)
	}
	query := url.Values{"owner__username": {role.Source[:dot]}, "name": {role.Source[dot+1:]}}
	address, err = s.endpoint(ctx, "v1", "roles/?"+query.Encode())
	if err != nil {
		return "", "", err
	}
	found, err := pages[struct {
		ID     int
		User   string `json:"github_user"`
		Repo   string `json:"github_repo"`
		Branch string `json:"github_branch"`
	}](ctx, s, address)
	if err != nil || len(found) == 0 {
		return "", "", cmp.Or(err, fmt.Errorf("%s on %s: %w", role.Source, s.url, errNotFound))
	}
	address, _ = s.endpoint(ctx, "v1", fmt.Sprintf("roles/%d/versions/?page_size=50", found[0].ID)) // it has just worked
	releases, err := pages[roleRelease](ctx, s, address)
	if err != nil {
		return "", "", err
	}
	branch := cmp.Or(found[0].Branch, "master")
	release := roleRelease{Name: cmp.Or(role.Version, branch)}
	if i := slices.IndexFunc(releases, func(r roleRelease) bool { return r.Name == role.Version }); i >= 0 {
		release = releases[i]
	} else if len(releases) > 0 && role.Version == "" {
		release = slices.MaxFunc(releases, func(a, b roleRelease) int { return compareTags(a.Name, b.Name) })
	} else if len(releases) > 0 && role.Version != branch {
		return "", "", fmt.Errorf("%s has no version %s", role.Source, role.Version)
	}
	if release.Download == "" {
		release.Download = fmt.Sprintf("https://github.com/%s/%s/archive/%s.tar.gz", found[0].User, found[0].Repo, release.Name)
	}
	return s.resolve(release.Download), release.Name, nil
}

func roleMeta(dir string) string {
	for _, name := range []string{"meta/main.yml", "meta/main.yaml"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// roleRoot finds the role in an unpacked archive: at its top, or in its only folder.
func roleRoot(dir string) (string, error) {
	for roleMeta(dir) == "" {
		entries, err := os.ReadDir(dir)
		if err != nil || len(entries) != 1 || !entries[0].IsDir() {
			return "", errors.New("this role does not appear to have a meta/main.yml file")
		}
		dir = filepath.Join(dir, entries[0].Name())
	}
	return dir, nil
}

// roleDependencies returns the roles that a role needs and that can be fetched.
func roleDependencies(dir string) (roles []Role, err error) {
	if roleMeta(dir) == "" {
		return nil, nil
	}
	data, err := readYAML(roleMeta(dir))
	meta, _ := data.(*value.Dict)
	more, _ := readYAML(filepath.Join(dir, "meta/requirements.yml")) // few roles have one
	listed, _ := more.(*value.List)
	for _, entry := range slices.Concat(meta.List("dependencies").Items(), listed.Items()) {
		role, err := ParseRole(entry)
		installable := role.Git || strings.Count(role.Source, ".") == 1 || strings.Contains(role.Source, "://")
		if err == nil && installable {
			role.dependency = true
			roles = append(roles, role)
		}
	}
	return roles, err
}

func installedRoleVersion(dir string) string {
	data, _ := readYAML(filepath.Join(dir, installInfo)) // one that was put there by hand has none
	info, _ := data.(*value.Dict)
	return field(info, "version")
}

// Roles lists the roles in a folder.
func Roles(dir string) (roles []Installed) {
	entries, _ := os.ReadDir(dir) // a folder that is not there has none
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); roleMeta(path) != "" {
			roles = append(roles, Installed{entry.Name(), installedRoleVersion(path), path})
		}
	}
	return roles
}
