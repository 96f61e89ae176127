package accounts

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// PAMLimits keeps one limit in limits.conf, or a file like it.
type PAMLimits struct {
	Domain  string `arg:"domain,required" doc:"A user, an @group, a range of ids, or *."`
	Type    string `arg:"limit_type,required" choices:"hard,soft,-" doc:"Which of the two limits; - is both."`
	Item    string `arg:"limit_item,required" choices:"core,data,fsize,memlock,nofile,rss,stack,cpu,nproc,as,maxlogins,maxsyslogins,priority,locks,sigpending,msgqueue,nice,rtprio,chroot" doc:"What is limited."`
	Value   string `arg:"value,required" doc:"A number, or unlimited."`
	UseMax  bool   `arg:"use_max" default:"false" doc:"Keep a higher value."`
	UseMin  bool   `arg:"use_min" default:"false" doc:"Keep a lower value."`
	Dest    string `arg:"dest" default:"/etc/security/limits.conf" doc:"The file."`
	Comment string `arg:"comment" default:"" doc:"Written after a line that is set."`
	Backup  bool   `arg:"backup" default:"false" doc:"Keep a copy of the file, on every run."`
}

// Run implements module.Module.
func (m PAMLimits) Run(c *module.Call) (any, error) {
	before, exists, err := c.ReadIfThere(m.Dest)
	switch folder := filepath.Dir(m.Dest); {
	case err != nil:
		return nil, err
	case exists && !c.Can(system.Write, m.Dest):
		return nil, module.Failf("%s is not writable. Use sudo", m.Dest)
	case !exists && (!c.IsDir(folder) || !c.Can(system.Write, folder)):
		return nil, system.Missing("directory %s is not writable (check presence, access rights, use sudo)", folder)
	case m.UseMax && m.UseMin:
		return nil, errors.New("use_min and use_max cannot be used together")
	}
	after, line, err := m.edit(before)
	if err != nil {
		return nil, err
	}
	result := value.NewDict("changed", after != before, "msg", line, "diff", value.NewDict("before", before, "after", after))
	if m.Backup {
		backup := ""
		if exists {
			backup, err = c.Backup(m.Dest)
		}
		result.Set("backup_file", backup)
	}
	if err == nil && after != before {
		_, err = c.WriteFile(m.Dest, system.Bytes([]byte(after)), system.WriteOptions{})
	}
	return result, err
}

// edit returns the file as it should be, and the limit's line in it.
func (m PAMLimits) edit(before string) (after, kept string, err error) {
	wanted, err := limitOf(m.Item, m.Value)
	if err != nil {
		return "", "", err
	}
	lines := slices.Collect(strings.Lines(before))
	for i, line := range lines {
		setting, comment, _ := strings.Cut(line, "#")
		if setting != "" { // As in Ansible, a line without a comment of its own gets the first that stands beside any.
			m.Comment = cmp.Or(m.Comment, comment)
		}
		fields := strings.Fields(setting)
		if len(fields) != 4 {
			continue
		}
		found, err := limitOf(fields[2], fields[3])
		if err != nil {
			return "", "", fmt.Errorf("%s, line %d: %w", m.Dest, i+1, err)
		}
		if !slices.Equal(fields[:3], []string{m.Domain, m.Type, m.Item}) {
			continue
		}
		if suffices := fields[3] == m.Value || m.UseMax && found >= wanted || m.UseMin && found <= wanted; !suffices {
			lines[i] = m.line()
		}
		kept = lines[i]
	}
	if kept == "" {
		kept = m.line()
		if before != "" && !strings.HasSuffix(before, "\n") {
			lines = append(lines, "\n")
		}
		lines = append(lines, kept)
	}
	return strings.Join(lines, ""), kept, nil
}

func (m PAMLimits) line() string {
	fields := []string{m.Domain, m.Type, m.Item, m.Value}
	if m.Comment != "" {
		fields = append(fields, "#"+m.Comment)
	}
	return strings.Join(fields, "\t") + "\n"
}

func limitOf(item, text string) (float64, error) {
	isPriority := item == "nice" || item == "priority"
	if number, err := strconv.Atoi(text); isPriority && (err != nil || number < -20 || number > 19) {
		return 0, fmt.Errorf("%s must be a number from -20 to 19, not %q", item, text)
	}
	switch {
	case text == "unlimited" || text == "infinity" || text == "-1":
		return math.Inf(1), nil
	case !isPriority && (text == "" || strings.Trim(text, "0123456789") != ""):
		return 0, fmt.Errorf("%s must be a number from 0 up, unlimited, infinity or -1, not %q", item, text)
	}
	return strconv.ParseFloat(text, 64)
}
