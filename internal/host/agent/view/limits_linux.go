package view

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/wire"
)

const (
	guardInterval = 100 * time.Millisecond
	// spareSpace lies beyond the limit, so that the limit is seen to be passed before writes fail.
	spareSpaceMB = 16
)

// withDefaults lets a view take half of the memory that is free, in equal parts for files and processes.
func withDefaults(limits wire.View) wire.View {
	info, _ := os.ReadFile("/proc/meminfo")
	_, rest, _ := strings.Cut(string(info), "MemAvailable:")
	var freeKB int
	_, _ = fmt.Sscan(rest, &freeKB)
	share := max(freeKB>>10/4, 128)
	return wire.View{MemoryMB: cmp.Or(limits.MemoryMB, share), SpaceMB: cmp.Or(limits.SpaceMB, share), Processes: cmp.Or(limits.Processes, 1024)}
}

// guard returns when the view has ended or passed a limit. It works where control groups set none.
func (v *View) guard() {
	ticker := time.NewTicker(guardInterval)
	defer ticker.Stop()
	for {
		select {
		case <-v.life.Done():
			return
		case <-ticker.C:
		}
		if limit, variable := v.passedLimit(); limit != "" {
			v.end(fmt.Errorf("the rehearsal has ended: it reached its limit of %s; the variable %s raises that", limit, variable))
		}
	}
}

func (v *View) passedLimit() (limit, variable string) {
	var space unix.Statfs_t
	if unix.Fstatfs(int(v.scratch.Fd()), &space) == nil && (space.Blocks-space.Bfree)*uint64(space.Bsize)>>20 >= uint64(v.limits.SpaceMB) {
		return fmt.Sprintf("%d MB of files", v.limits.SpaceMB), "fixpoint_rehearse_space_mb"
	}
	proc := fmt.Sprintf("/proc/%d/root/proc/", v.init)
	entries, _ := os.ReadDir(proc)
	var processes, pages int
	for _, entry := range entries {
		if name := entry.Name(); name[0] >= '1' && name[0] <= '9' {
			var size, resident, shared int
			text, _ := os.ReadFile(proc + name + "/statm")
			_, _ = fmt.Sscan(string(text), &size, &resident, &shared)
			processes++
			pages = pages + resident - shared
		}
	}
	switch {
	case processes > v.limits.Processes:
		return fmt.Sprintf("%d processes", v.limits.Processes), "fixpoint_rehearse_processes"
	case pages*os.Getpagesize()>>20 > v.limits.MemoryMB:
		return fmt.Sprintf("%d MB of memory", v.limits.MemoryMB), "fixpoint_rehearse_memory_mb"
	}
	return "", ""
}
