package runner

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/lib/shlex"
)

// groupName is a label's group: label_value, in the characters that a group may have.
func groupName(label, text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, label+"_"+text)
}

// inventory returns the targets, in order, as a YAML inventory.
func inventory(targets []spec.Target) []byte {
	hosts, groups := value.NewDict(), value.NewDict()
	for _, target := range targets {
		vars := value.NewDict()
		if target.Port != 0 {
			vars.Set("ansible_port", target.Port)
		}
		if target.User != "" {
			vars.Set("ansible_user", target.User)
		}
		if target.Host == "localhost" && vars.Len() == 0 {
			vars.Set("ansible_connection", "local")
		}
		hosts.Set(target.Host, vars)
		for _, label := range slices.Sorted(maps.Keys(target.Labels)) {
			name := groupName(label, target.Labels[label])
			if !groups.Has(name) {
				groups.Set(name, value.NewDict("hosts", value.NewDict()))
			}
			groups.Dict(name).Dict("hosts").Set(target.Host, nil)
		}
	}
	return []byte(compactJSON(value.NewDict("all", value.NewDict("hosts", hosts, "children", groups))))
}

func compactJSON(v value.Value) string {
	text, err := value.JSONStyle{ItemSeparator: ",", KeySeparator: ":"}.Encode(v)
	if err != nil {
		quoted, _ := json.Marshal(value.Str(v)) // a string always encodes
		return string(quoted)
	}
	return text
}

func knownHostsOption(s *settings.Settings) string {
	path := s.KnownHosts
	if s.InsecureIgnoreHostKey {
		path = os.DevNull // or keys that nobody has checked would be added to it
	}
	return "-o " + shlex.Quote(`UserKnownHostsFile="`+strings.ReplaceAll(path, "%", "%%")+`"`)
}
