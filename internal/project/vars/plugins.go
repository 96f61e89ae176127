package vars

import (
	"strings"

	"fixpoint/internal/core/value"
)

// PluginVars are what vars plugins have for a host or some groups: those that rank below the files
// of group_vars and host_vars, and those above.
type PluginVars struct{ Below, Above *value.Dict }

type pluginQuestion struct {
	dir, names string
	isHost     bool
}

type pluginAnswer struct {
	PluginVars
	generation int
	epoch      uint64
}

// SetEpoch is called before each task, with a number that grows whenever something may have changed
// outside the run. Ansible asks vars plugins for every task; they are asked again only then.
func (s *Store) SetEpoch(epoch uint64) {
	if s.hasPlugins() {
		s.epoch.Store(epoch)
	}
}

func (s *Store) hasPlugins() bool { return s.HasPlugins != nil && s.HasPlugins() }

func (s *Store) askPlugins(dir string, names []string, isHost bool) (PluginVars, error) {
	if !s.hasPlugins() {
		return PluginVars{}, nil
	}
	question := pluginQuestion{dir, strings.Join(names, "\x00"), isHost}
	answer := pluginAnswer{generation: s.Inventory.Generation(), epoch: s.epoch.Load()}
	if stored, ok := s.answers.Load(question); ok {
		if known := stored.(pluginAnswer); known.generation == answer.generation && known.epoch == answer.epoch {
			return known.PluginVars, nil
		}
	}
	var err error
	answer.PluginVars, err = s.Plugins(dir, names, isHost)
	if err == nil {
		s.answers.Store(question, answer)
	}
	return answer.PluginVars, err
}
