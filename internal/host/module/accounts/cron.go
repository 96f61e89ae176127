package accounts

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// A job is known by the comment above it.
const jobMark = "#Ansible: "

// Cron keeps a job or a variable in a crontab.
type Cron struct {
	Name         string  `arg:"name,required" doc:"What identifies the job, or the variable's name."`
	Job          *string `arg:"job" alias:"value" doc:"The command, or the variable's value."`
	State        string  `arg:"state" default:"present" choices:"present,absent" doc:"Whether it should be there."`
	User         string  `arg:"user" doc:"Whose crontab, or in a cron_file who runs the job."`
	CronFile     string  `arg:"cron_file,path" doc:"A file to use instead of a crontab, relative to /etc/cron.d."`
	Minute       string  `arg:"minute" default:"*" doc:"The minutes at which it runs."`
	Hour         string  `arg:"hour" default:"*" doc:"The hours."`
	Day          string  `arg:"day" alias:"dom" default:"*" doc:"The days of the month."`
	Month        string  `arg:"month" default:"*" doc:"The months."`
	Weekday      string  `arg:"weekday" alias:"dow" default:"*" doc:"The days of the week."`
	SpecialTime  string  `arg:"special_time" choices:"reboot,yearly,annually,monthly,weekly,daily,hourly" doc:"Instead of the five fields."`
	Disabled     bool    `arg:"disabled" default:"false" doc:"Comment the job out."`
	Env          bool    `arg:"env" default:"false" doc:"Keep a variable instead of a job."`
	InsertAfter  string  `arg:"insertafter" doc:"A new variable goes after this one."`
	InsertBefore string  `arg:"insertbefore" doc:"A new variable goes before this one."`
	Backup       bool    `arg:"backup" default:"false" doc:"Keep the old table in a temporary file."`
}

// Rules says which options go together.
func (Cron) Rules() argspec.Rules {
	return argspec.Rules{MutuallyExclusive: [][]string{{"insertafter", "insertbefore"}}}
}

type cronResult struct {
	Jobs       []string `ret:"jobs"`
	Envs       []string `ret:"envs"`
	CronFile   string   `ret:"cron_file,omitempty"`
	BackupFile string   `ret:"backup_file,omitempty"`
}

func (m Cron) schedule() string {
	return strings.Join([]string{m.Minute, m.Hour, m.Day, m.Month, m.Weekday}, " ")
}

func (m Cron) check(c *module.Call) error {
	present := m.State == "present"
	switch {
	case m.CronFile == "/etc/crontab":
		return module.Failf("Will not manage /etc/crontab via cron_file, see documentation.")
	case m.SpecialTime != "" && m.schedule() != "* * * * *":
		return module.Failf("You must specify time and date fields or special time.")
	case present && m.CronFile != "" && m.User == "":
		return module.Failf("To use cron_file=... parameter you must specify user=... as well")
	case present && m.Job == nil:
		return module.Failf("You must specify 'job' to install a new cron job or variable")
	case present && !m.Env && m.InsertAfter+m.InsertBefore != "":
		return module.Failf("Insertafter and insertbefore parameters are valid only with env=yes")
	case m.Env && strings.Contains(m.Name, " "):
		return module.Failf("Invalid name for environment variable")
	case present && strings.ContainsAny(strings.Trim(*m.Job, "\r\n"), "\r\n"):
		c.Warn("Job should not contain line breaks")
	}
	odd := func(c rune) bool { return c != '_' && c != '-' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	if name := filepath.Base(m.CronFile); m.CronFile != "" && strings.ContainsFunc(name, odd) {
		c.Warn("cron may pass over the file %q: its name should hold only letters, digits, underscores and hyphens", name)
	}
	return nil
}

// Run implements module.Module.
func (m Cron) Run(c *module.Call) (any, error) {
	if err := m.check(c); err != nil {
		return nil, err
	}
	before, err := m.read(c)
	if err != nil {
		return nil, err
	}
	var old []string
	for line := range strings.Lines(before) {
		old = append(old, strings.TrimRight(line, "\r\n"))
	}
	edit := m.editJob
	if m.Env {
		edit = m.editVariable
	}
	lines, err := edit(slices.Clone(old))
	if err != nil {
		return nil, err
	}
	result := cronResult{CronFile: m.CronFile}
	for _, line := range lines {
		if name, ok := strings.CutPrefix(line, jobMark); ok {
			result.Jobs = append(result.Jobs, name)
		} else if name, _, ok := strings.Cut(line, "="); ok && name != "" && !strings.ContainsAny(name, " \t") {
			result.Envs = append(result.Envs, name)
		}
	}
	ended := before == "" || strings.HasSuffix(before, "\n")
	if slices.Equal(old, lines) && ended {
		return result, nil
	}
	if m.Backup && !c.CheckMode() {
		result.BackupFile = filepath.Join(cmp.Or(c.Getenv("TMPDIR"), "/tmp"), "crontab"+strings.ToLower(rand.Text()[:8]))
		private := system.WriteOptions{Attributes: system.Attributes{Mode: 0o600}}
		if _, err := c.WriteFile(result.BackupFile, system.Bytes([]byte(before)), private); err != nil {
			return nil, err
		}
	}
	after := strings.Join(lines, "\n")
	if after != "" {
		after = strings.TrimRight(after, "\n") + "\n"
	}
	return result, m.write(c, before, after)
}

func (m Cron) path() string {
	if filepath.IsAbs(m.CronFile) {
		return m.CronFile
	}
	return filepath.Join("/etc/cron.d", m.CronFile)
}

func (m Cron) owner(c *module.Call) string { return cmp.Or(m.User, c.UserName(c.Identity().UID)) }

func (m Cron) read(c *module.Call) (string, error) {
	if m.CronFile == "" {
		return c.Crontab(m.owner(c))
	}
	data, err := c.ReadFile(m.path())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}

func (m Cron) write(c *module.Call, before, after string) error {
	header := "crontab"
	if m.CronFile != "" {
		header = m.path()
	} else if m.User != "" {
		header = `crontab for user "` + m.User + `"`
	}
	if m.CronFile != "" && !m.Env && strings.TrimSpace(after) == "" {
		c.AddDiff("before", before, "after", "", "before_header", header, "after_header", "/dev/null")
		return c.Remove(m.path())
	}
	c.AddDiff("before", before, "after", after, "before_header", header, "after_header", header)
	if m.CronFile == "" {
		return c.SetCrontab(m.owner(c), after)
	}
	options := system.WriteOptions{Attributes: system.Attributes{UnsafeWrites: true}}
	if !c.Exists(m.path()) {
		options.Mode = 0o644
	}
	_, err := c.WriteFile(c.RealPath(m.path()), system.Bytes([]byte(after)), options)
	return err
}

func (m Cron) jobLine() string {
	line := m.schedule()
	if m.SpecialTime != "" {
		line = "@" + m.SpecialTime
	}
	if m.Disabled {
		line = "#" + line
	}
	if m.CronFile != "" {
		line += " " + m.User
	}
	return line + " " + strings.Trim(*m.Job, "\r\n")
}

func (m Cron) editJob(lines []string) ([]string, error) {
	comment := jobMark + m.Name
	var entry, edited []string
	if m.State == "present" {
		entry = []string{comment, m.jobLine()}
	}
	// Of several jobs with one name, the first says whether anything is to be done.
	if first := slices.Index(lines, comment); entry != nil && first >= 0 && first+1 < len(lines) && lines[first+1] == entry[1] {
		return lines, nil
	}
	found := false
	for i := 0; i < len(lines); i++ {
		if lines[i] == comment {
			edited = append(edited, entry...)
			found = true
			i++
		} else {
			edited = append(edited, lines[i])
		}
	}
	if found || entry == nil {
		return edited, nil
	}
	// The same job written by hand, or under no name, is adopted.
	for i, line := range lines {
		switch {
		case line != entry[1]:
		case i == 0 || !strings.HasPrefix(lines[i-1], jobMark):
			return slices.Insert(lines, i, comment), nil
		case lines[i-1] == jobMark+"None":
			lines[i-1] = comment
			return lines, nil
		}
	}
	return append(lines, entry...), nil
}

func (m Cron) editVariable(lines []string) ([]string, error) {
	declares := func(name string) func(string) bool {
		return func(line string) bool { return strings.HasPrefix(line, name+"=") }
	}
	if m.State == "absent" {
		return slices.DeleteFunc(lines, declares(m.Name)), nil
	}
	declaration := m.Name + `="` + *m.Job + `"`
	// A table may set a variable again for the jobs further down. That stays while the first is right.
	if first := slices.IndexFunc(lines, declares(m.Name)); first >= 0 && lines[first] == declaration {
		return lines, nil
	}
	found := false
	for i, line := range lines {
		if declares(m.Name)(line) {
			lines[i] = declaration
			found = true
		}
	}
	if found {
		return lines, nil
	}
	at := 0
	if anchor := m.InsertAfter + m.InsertBefore; anchor != "" {
		at = slices.IndexFunc(lines, declares(anchor))
		if at < 0 {
			return nil, module.Failf("Variable named '%s' not found.", anchor)
		}
	}
	if m.InsertAfter != "" {
		at++
	}
	return slices.Insert(lines, at, declaration), nil
}
