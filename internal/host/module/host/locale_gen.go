package host

import (
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

const localeList = "/etc/locale.gen"

// LocaleGen builds or removes locales, by way of /etc/locale.gen.
type LocaleGen struct {
	Names []string `arg:"name,required" doc:"The locales, such as en_GB.UTF-8."`
	State string   `arg:"state" default:"present" choices:"absent,present" doc:"Whether they should be there."`
}

// Run implements module.Module. As in Ansible, the locales count as present only if all of them are.
func (m LocaleGen) Run(c *module.Call) (any, error) {
	list, exists, err := c.ReadAsLines(localeList)
	switch {
	case err != nil:
		return nil, err
	case !exists && c.Exists("/var/lib/locales/supported.d"):
		return module.Fallback("community.general.locale_gen")
	case !exists:
		return nil, system.Missing(`%s is missing. Is the package "locales" installed?`, localeList)
	}
	told := value.NewDict("name", value.ListOf(m.Names), "mechanism", "glibc", "ubuntu_mode", false)
	result := told.Copy()
	result.Set("changed", false)
	if c.WantsDiff {
		result.Set("diff", value.NewDict())
	}
	missing, err := m.missing(c)
	if err != nil {
		return result, err
	}
	supported := "\n" + c.ReadText("/usr/share/i18n/SUPPORTED") + "\n" + c.ReadText("/usr/local/share/i18n/SUPPORTED")
	unknown := slices.DeleteFunc(slices.Clone(missing), func(name string) bool { return localeLine(name).MatchString(supported) })
	if len(unknown) > 0 {
		result.Update(value.NewDict("output", told, "vars", told))
		return result, system.Missing("The following locales you have entered are not available on your system: %s", strings.Join(unknown, ", "))
	}
	// Ansible's --check never reports a change.
	if (len(missing) == 0) == (m.State == "present") || c.CheckMode() {
		return result, nil
	}
	if err := m.generate(c, list, missing); err != nil {
		return result, err
	}
	left, err := m.missing(c)
	result.Set("changed", (len(left) == 0) != (len(missing) == 0))
	return result, err
}

// localeLine matches a locale's line in a list, whether or not it is commented out.
func localeLine(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^#?[ \t]*(` + regexp.QuoteMeta(name) + ` .+)`)
}

func (m LocaleGen) generate(c *module.Call, list string, missing []string) error {
	line, opposite := "$1", "absent"
	if m.State == "absent" {
		line, opposite = "# $1", "present"
	}
	var changes []change.Change
	for _, name := range m.Names {
		pattern := localeLine(name)
		list = pattern.ReplaceAllString(list, line)
		if pattern.MatchString(list) && slices.Contains(missing, name) == (m.State == "present") {
			changes = append(changes, system.SettingChange("locale "+name, opposite, m.State))
		}
	}
	if err := overwrite(c, localeList, list); err != nil {
		return err
	}
	_, err := c.Perform(c.Tool("locale-gen"), changes...)
	return err
}

// missing returns the locales that are not built.
func (m LocaleGen) missing(c *module.Call) (names []string, err error) {
	output, err := c.MustQuery(c.Tool("locale", "-a"))
	built := strings.Fields(output.Stdout)
	for _, name := range m.Names {
		found := "absent"
		if slices.Contains(built, name) || slices.Contains(built, asListed(name)) {
			found = "present"
		}
		if c.Setting("locale "+name, found) == "absent" {
			names = append(names, name)
		}
	}
	return names, err
}

var codeset = regexp.MustCompile(`\.[A-Z][A-Z0-9-]*`)

// asListed writes a locale's character set as the C library does: UTF-8 is utf8.
func asListed(name string) string {
	return codeset.ReplaceAllStringFunc(name, func(set string) string { return strings.ToLower(strings.ReplaceAll(set, "-", "")) })
}
