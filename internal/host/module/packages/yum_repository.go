package packages

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/configparser"
)

// YumRepository keeps a repository in a .repo file, or out of it.
type YumRepository struct {
	Name   string `arg:"name,required" doc:"The repository's id."`
	State  string `arg:"state" default:"present" choices:"absent,present" doc:"Whether it should be there."`
	File   string `arg:"file" doc:"The name of its file, without .repo; by default name."`
	Folder string `arg:"reposdir,path" default:"/etc/yum.repos.d" doc:"That file's folder."`
	repoSettings
	system.Attributes
}

type repoSettings struct {
	Async                      *bool    `arg:"async" doc:"Download in parallel."`
	Bandwidth                  *string  `arg:"bandwidth" doc:"The link's speed, for throttle."`
	Baseurl                    []string `arg:"baseurl" doc:"The repository's addresses."`
	Cost                       *string  `arg:"cost" doc:"Its cost, against others with the same package."`
	Countme                    *bool    `arg:"countme" doc:"Let the server count this host."`
	DeltarpmMetadataPercentage *string  `arg:"deltarpm_metadata_percentage" doc:"The share above which delta metadata is not fetched."`
	DeltarpmPercentage         *string  `arg:"deltarpm_percentage" doc:"The share above which a delta is not used."`
	Description                *string  `arg:"description" doc:"Its name for people."`
	Enabled                    *bool    `arg:"enabled" doc:"Whether it is used."`
	Enablegroups               *bool    `arg:"enablegroups" doc:"Use its groups."`
	Exclude                    []string `arg:"exclude" alias:"excludepkgs" doc:"Packages to ignore."`
	Failovermethod             *string  `arg:"failovermethod" choices:"roundrobin,priority" doc:"How the next address is chosen."`
	Gpgcakey                   *string  `arg:"gpgcakey" doc:"The address of its CA key."`
	Gpgcheck                   *bool    `arg:"gpgcheck" doc:"Check the signatures of packages."`
	Gpgkey                     []string `arg:"gpgkey" doc:"The addresses of its keys."`
	HttpCaching                *string  `arg:"http_caching" choices:"all,packages,none" doc:"What proxies may cache."`
	Include                    *string  `arg:"include" doc:"Another file of settings."`
	Includepkgs                []string `arg:"includepkgs" doc:"The only packages to take."`
	IpResolve                  *string  `arg:"ip_resolve" choices:"4,6,IPv4,IPv6,whatever" doc:"The version of IP to use."`
	Keepalive                  *bool    `arg:"keepalive" doc:"Reuse connections."`
	MetadataExpire             *string  `arg:"metadata_expire" doc:"How long its metadata stays fresh."`
	MetadataExpireFilter       *string  `arg:"metadata_expire_filter" choices:"never,read-only:past,read-only:present,read-only:future" doc:"Which commands heed that."`
	Metalink                   *string  `arg:"metalink" doc:"The address of its metalink."`
	Mirrorlist                 *string  `arg:"mirrorlist" doc:"The address of its list of mirrors."`
	MirrorlistExpire           *string  `arg:"mirrorlist_expire" doc:"How long that list stays fresh."`
	ModuleHotfixes             *bool    `arg:"module_hotfixes" doc:"Offer its packages even where a module hides them."`
	Password                   *string  `arg:"password,nolog" doc:"The password for it."`
	Priority                   *string  `arg:"priority" doc:"Its rank, from 1 for the first."`
	Protect                    *bool    `arg:"protect" doc:"Keep other repositories from updating its packages."`
	Proxy                      *string  `arg:"proxy" doc:"The proxy to use."`
	ProxyPassword              *string  `arg:"proxy_password,nolog" doc:"The password for the proxy."`
	ProxyUsername              *string  `arg:"proxy_username" doc:"The user for the proxy."`
	RepoGpgcheck               *bool    `arg:"repo_gpgcheck" doc:"Check the signature of its metadata."`
	Retries                    *string  `arg:"retries" doc:"How often to try a download."`
	S3Enabled                  *bool    `arg:"s3_enabled" doc:"It is on Amazon S3."`
	SkipIfUnavailable          *bool    `arg:"skip_if_unavailable" doc:"Go on when it cannot be reached."`
	SslCheckCertPermissions    *bool    `arg:"ssl_check_cert_permissions" doc:"Check that the certificates can be read."`
	Sslcacert                  *string  `arg:"sslcacert" alias:"ca_cert" doc:"The authorities to trust."`
	Sslclientcert              *string  `arg:"sslclientcert" alias:"client_cert" doc:"Our certificate."`
	Sslclientkey               *string  `arg:"sslclientkey" alias:"client_key" doc:"Its key."`
	Sslverify                  *bool    `arg:"sslverify" alias:"validate_certs" doc:"Check the server's certificate."`
	Throttle                   *string  `arg:"throttle" doc:"The most bandwidth to use."`
	Timeout                    *string  `arg:"timeout" doc:"Seconds to wait for a connection."`
	UiRepoidVars               *string  `arg:"ui_repoid_vars" doc:"Variables to show beside its id."`
	Username                   *string  `arg:"username" doc:"The user for it."`
}

// Rules says which options go together.
func (YumRepository) Rules() argspec.Rules {
	return argspec.Rules{RequiredIf: []argspec.RequiredIf{
		{Option: "state", Is: "present", Needs: []string{"baseurl", "mirrorlist", "metalink"}, Any: true},
		{Option: "state", Is: "present", Needs: []string{"description"}},
	}}
}

// A repo is a section of the file.
type repo struct {
	name     string
	keys     []string
	settings map[string]string
}

// Run implements module.Module.
func (m YumRepository) Run(c *module.Call) (any, error) {
	if !c.IsDir(m.Folder) {
		return nil, system.Missing("Repo directory '%s' does not exist.", m.Folder)
	}
	path := filepath.Join(m.Folder, cmp.Or(m.File, m.Name)+".repo")
	text, _, err := c.ReadIfThere(path)
	if err != nil {
		return nil, err
	}
	repos, err := parseRepos(text)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	before := describeRepos(repos)
	repos = slices.DeleteFunc(repos, func(r repo) bool { return r.name == m.Name })
	if m.State == "present" {
		repos = append(repos, m.repo())
	}
	after := describeRepos(repos)
	switch {
	case before != after && len(repos) == 0:
		err = c.Remove(path)
	case before != after:
		_, err = c.WriteFile(c.RealPath(path), system.Bytes([]byte(formatRepos(repos, "\n\t"))), system.WriteOptions{Attributes: m.Attributes})
	case c.Exists(path):
		_, err = c.SetAttributes(c.RealPath(path), m.Attributes)
	}
	diff := value.NewDict("before_header", path, "before", before, "after_header", path, "after", after)
	return value.NewDict("repo", m.Name, "state", m.State, "diff", diff), err
}

func (m YumRepository) repo() repo {
	settings := givenOptions(m.repoSettings, "1", "0", func(option string) string {
		if option == "baseurl" || option == "gpgkey" {
			return "\n"
		}
		return " "
	})
	keys := slices.Sorted(maps.Keys(settings))
	settings["name"] = settings["description"]
	keys[slices.Index(keys, "description")] = "name"
	slices.Sort(keys)
	for key, text := range settings {
		settings[key] = strings.TrimSpace(text)
	}
	return repo{m.Name, keys, settings}
}

func parseRepos(text string) (repos []repo, err error) {
	sections, err := configparser.Dialect{}.Parse(strings.TrimPrefix(text, "\ufeff"))
	for _, section := range sections {
		r := repo{name: section.Name, settings: map[string]string{}}
		for _, option := range section.Options {
			r.keys = append(r.keys, option.Name)
			r.settings[option.Name] = option.Text
		}
		repos = append(repos, r)
	}
	return repos, err
}

func formatRepos(repos []repo, lineBreak string) string {
	var text strings.Builder
	for _, r := range repos {
		text.WriteString("[" + r.name + "]\n")
		for _, key := range r.keys {
			text.WriteString(key + " = " + strings.ReplaceAll(r.settings[key], "\n", lineBreak) + "\n")
		}
		text.WriteString("\n")
	}
	return text.String()
}

// describeRepos is the same for files that differ only in order and layout.
func describeRepos(repos []repo) string {
	repos = slices.SortedFunc(slices.Values(repos), func(a, b repo) int { return strings.Compare(a.name, b.name) })
	for i := range repos {
		repos[i].keys = slices.Sorted(slices.Values(repos[i].keys))
	}
	return formatRepos(repos, "\n")
}
