//go:build lab

package secrets

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/load/vault"
)

// A source is a way for a secret to enter a run. Each has a canary of its own.
type source struct {
	expression string // what a later task writes to use it
	canary     string
}

const vaultPassword = "open-sesame"

var sources = []source{
	{"in_file", "canary0it's\"&file"},
	{"number", "739146821"},
	{"nested.users[0].key", "canary2nested"},
	{"with_markup", "canary3markup"},
	{"inline", "canary4inline"},
	{"included", "canary5included"},
	{"lookup('file', 'sealed.txt')", "canary6sealed"},
	{"lookup('password', playbook_dir ~ '/stored')", "canary7stored"},
	{"(sealed_text | unvault('" + vaultPassword + "'))", "canary8filter"},
	{"set_in_private", "canary9private"},
	{"read_in_private.stdout", "canary10read"},
	{"argument", "canary11argument"},
}

// opening are the tasks that bring in the last of the sources.
const opening = `
    - include_vars: included.yml
    - {set_fact: {set_in_private: "{{ 'canary9' ~ 'private' }}"}, no_log: true}
    - {command: printf %s%s canary10 read, register: read_in_private, no_log: true, check_mode: false, changed_when: false}
    - {yum_repository: {name: private, description: d, baseurl: "http://repo.test/", password: "{{ argument }}", reposdir: /srv}}
`

// Each of these makes other text of a secret, which stands in place of the %s.
var filters = []string{
	"%s", "%s | quote", "%s | to_json", "{'key': %s} | to_nice_json", "{'key': (%s) ~ ''} | to_yaml", "%s | urlencode",
	"%s | b64encode", "('user:' ~ %s) | b64encode", "%s | b64encode | b64encode", "%s | upper", "%s | hash('sha256')",
	"%s | password_hash('md5', 'pepper')", "%s | regex_escape", "%s | e", "%s | replace('a', '4') | replace('1', 'l')",
	"[%s] | map('upper') | map('b64encode') | join", "%s[1:]", "%s.swapcase()", "%s | list | reverse | join",
}

// calls has, for each native module, calls that are given a secret in place of the @.
var calls = map[string][]string{
	"acl":                    {"{path: /srv, etype: user, entity: @, permissions: r, state: present}", "{path: /srv, entry: @, state: present}"},
	"add_host":               {"{name: added, groups: unused, note: @}"},
	"alternatives":           {"{name: tool, link: \"/srv/{{ secret }}\", path: /usr/bin/true}", "{name: tool, path: @}"},
	"apt":                    {"{name: @}"},
	"apt_key":                {"{data: @}"},
	"apt_repository":         {"{repo: \"deb http://{{ secret }}@repo.test/ ./\", filename: canary, update_cache: false}", "{repo: @}"},
	"assemble":               {"{src: /etc/pam.d, dest: /srv/assembled, delimiter: @}"},
	"assert":                 {"{that: false, fail_msg: @}"},
	"async_status":           {"{jid: @}"},
	"authorized_key":         {"{user: alice, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA, comment: @}"},
	"blockinfile":            {"{path: /srv/block, block: @, create: true}"},
	"command":                {"{argv: [echo, @]}"},
	"copy":                   {"{dest: /srv/copied, content: @}"},
	"cron":                   {"{name: job, job: @}", "{name: job, job: @, cron_file: canary, user: root}"},
	"deb822_repository":      {"{name: canary, uris: @, suites: stable, enabled: false}"},
	"debconf":                {"{name: tzdata, question: tzdata/key, vtype: string, value: @}"},
	"debug":                  {"{msg: @}"},
	"dnf":                    {"{name: @}"},
	"dpkg_selections":        {"{name: @, selection: hold}"},
	"fail":                   {"{msg: @}"},
	"fetch":                  {"{src: @, dest: fetched}"},
	"file":                   {"{path: /srv/link, src: @, state: link, force: true, follow: false}", "{path: /srv, owner: @}"},
	"find":                   {"{paths: [@]}"},
	"gather_facts":           {"{gather_subset: [@]}"},
	"get_url":                {"{url: @, dest: /srv/download}"},
	"getent":                 {"{database: passwd, key: @}"},
	"git":                    {"{repo: @, dest: /srv/checkout}"},
	"group":                  {"{name: @}"},
	"group_by":               {"{key: chosen, parents: [@]}"},
	"hostname":               {"{name: host, use: @}"},
	"include_vars":           {"{file: @}"},
	"ini_file":               {"{path: /srv/settings.ini, section: main, option: key, value: @}"},
	"iptables":               {"{chain: FORWARD, jump: ACCEPT, comment: @}"},
	"known_hosts":            {"{name: db, key: @, path: /srv/known}"},
	"lineinfile":             {"{path: /srv/lines, line: @, regexp: ., create: true}"},
	"locale_gen":             {"{name: @}"},
	"modprobe":               {"{name: no-such-module, params: @, state: absent, persistent: present}"},
	"mount":                  {"{path: /srv/mnt, src: none, fstype: tmpfs, opts: @, state: present, fstab: /srv/fstab}"},
	"package":                {"{name: @}"},
	"package_facts":          {"{strategy: @}"},
	"pam_limits":             {"{domain: alice, limit_type: soft, limit_item: core, value: 0, comment: @, dest: /srv/limits}", "{domain: alice, limit_type: soft, limit_item: nice, value: @}"},
	"pause":                  {"{seconds: @}"},
	"ping":                   {"{data: @}"},
	"pip":                    {"{name: wheel, extra_args: @}"},
	"raw":                    {"\"echo {{ secret | quote }}\""},
	"reboot":                 {"{reboot_timeout: \"x{{ secret }}\"}"},
	"replace":                {"{path: /srv/copied, regexp: $, replace: @}"},
	"rpm_key":                {"{key: @}"},
	"script":                 {"\"echo.sh {{ secret | quote }}\""},
	"service":                {"{name: @, state: started}"},
	"service_facts":          {"@"},
	"set_fact":               {"{copied: @}"},
	"set_stats":              {"{data: {figure: @}}"},
	"setup":                  {"{gather_subset: [@]}"},
	"shell":                  {"\"echo {{ secret | quote }} >>/etc/canary; echo {{ secret | quote }} >&2; exit 1\""},
	"slurp":                  {"{src: /srv/copied}", "{src: @}"},
	"stat":                   {"{path: /srv/link}", "{path: @}"},
	"synchronize":            {"{src: echo.sh, dest: /srv/, mode: @}"},
	"sysctl":                 {"{name: kernel.canary, value: @, sysctl_file: /srv/sysctl.conf, reload: false}"},
	"systemd_service":        {"{name: @, state: started}"},
	"tempfile":               {"{suffix: @}"},
	"template":               {"{src: settings.j2, dest: /srv/rendered}"},
	"timezone":               {"{name: @}"},
	"ufw":                    {"{rule: allow, port: 80, comment: @}"},
	"unarchive":              {"{src: @, dest: /srv, remote_src: true}"},
	"uri":                    {"{url: \"http://127.0.0.1:1/?key={{ secret | urlencode }}\", method: POST, body: @}"},
	"user":                   {"{name: alice, comment: @}"},
	"validate_argument_spec": {"{argument_spec: {port: {type: list, elements: dict}}, provided_arguments: {port: @}}"},
	"wait_for":               {"{path: @, timeout: 0}"},
	"wait_for_connection":    {"{timeout: \"x{{ secret }}\"}"},
	"yum_repository":         {"{name: canary, description: @, baseurl: \"http://repo.test/\", reposdir: /srv}"},
}

func seal(t *testing.T, text string) string {
	sealed, err := vault.Encrypt([]byte(text), vaultPassword, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(sealed)
}

// projectFiles returns all of the project but its playbooks.
func projectFiles(t *testing.T) map[string]string {
	indented := func(text string) string {
		return "\n  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	}
	return map[string]string{
		"group_vars/all/vault.yml": seal(t, fmt.Sprintf("in_file: %q\nnumber: %s\nnested: {users: [{key: %s}]}\nwith_markup: \"%s{{ '' }}\"\n",
			sources[0].canary, sources[1].canary, sources[2].canary, sources[3].canary)),
		"group_vars/all/plain.yml": "inline: !vault |" + indented(seal(t, sources[4].canary)) +
			"sealed_text: |" + indented(seal(t, sources[8].canary)) + "argument: \"{{ 'canary11' ~ 'argument' }}\"\n",
		"included.yml": seal(t, "included: "+sources[5].canary+"\n"),
		"sealed.txt":   seal(t, sources[6].canary),
		"stored":       sources[7].canary + "\n",
		"settings.j2":  "key = {{ secret }}\n",
		"echo.sh":      "#!/bin/sh\necho \"$@\"\n",
	}
}

// expressions returns each source through each filter.
func expressions() (all []string) {
	for _, s := range sources {
		for _, filter := range filters {
			all = append(all, fmt.Sprintf(filter, "("+s.expression+" | string)"))
		}
	}
	return all
}

// playbook sends each expression through a command and a file, and some through each call.
func playbook(seed uint64, keywords string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "- hosts: all\n  gather_facts: false\n  become: true\n  ignore_errors: true\n%s  tasks:%s", keywords, opening)
	add := func(module, call, expression string) {
		call = strings.NewReplacer("}}@", "}}@", "@", `"{{ secret }}"`).Replace(call) // not the @ after an address's login
		fmt.Fprintf(&out, "    - {name: \"%s of {{ secret }}\", %[1]s: %s, vars: {secret: %q}}\n", module, call, "{{ "+expression+" }}")
	}
	all := expressions()
	for _, expression := range all {
		add("lineinfile", "{path: /srv/all, line: @, regexp: ., create: true}", expression)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, module := range slices.Sorted(maps.Keys(calls)) {
		for _, call := range calls[module] {
			add(module, call, all[random.IntN(len(all))])
		}
	}
	add("debug", "{msg: \"{{ item }}\"}, loop: [@, {key: @}]", "number")
	return out.String()
}
