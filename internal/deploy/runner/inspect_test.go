package runner

import (
	"strings"
	"testing"
)

func TestWhatNoticesBatches(t *testing.T) {
	for line, want := range map[string]string{
		"{% for host in groups['web'] %}":                 "groups",
		"  loop: '{{ groups.web }}'":                      "groups",
		"  when: inventory_hostname in groups.db":         "groups",
		"    - hostvars[item].ok":                         "hostvars",
		"{{ names | map('extract', hostvars) }}":          "hostvars",
		"{{ ansible_play_hosts | length }}":               "ansible_play_hosts",
		"  - run_once: yes":                               "run_once",
		"  run_once: false":                               "",
		"    groups: sudo":                                "",
		"    groups: '{{ item.groups }} {{ my_groups }}'": "",
		"{{ hostvars[inventory_hostname].x }}":            "",
		"{{ user['groups'] }}":                            "",
		"- name: Make the groups":                         "",
	} {
		if got, _, _ := strings.Cut(boundBy(line), " "); got != want {
			t.Errorf("%s: %q, want %q", line, got, want)
		}
	}
}
