package network

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/wholefile"
)

func (e *edit) backUp(running string) error {
	now, folder, name := time.Now(), "backup", ""
	if role, _, _ := e.call.Project.Var("role_path"); role != nil {
		folder = filepath.Join(value.Str(role), folder)
	}
	if e.BackupOptions != nil {
		folder, name = cmp.Or(e.BackupOptions.Folder, folder), e.BackupOptions.Filename
	}
	host, _, err := e.call.Project.Var("inventory_hostname")
	path := filepath.Join(e.call.Project.Abs(folder), cmp.Or(name, value.Str(host)+"_config."+now.Format("2006-01-02@15:04:05")))
	e.result.Update(value.NewDict("backup_path", path, "date", now.Format(time.DateOnly), "time", now.Format(time.TimeOnly)))
	if name == "" {
		e.result.Update(value.NewDict("filename", filepath.Base(path), "shortname", strings.TrimSuffix(path, filepath.Ext(path))))
	}
	if old, readErr := os.ReadFile(path); err != nil || readErr == nil && string(old) == running {
		return err
	}
	e.result.Set("changed", true)
	if e.call.Mode == wire.Plan {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return wholefile.Write(path, []byte(running), 0o600)
}
