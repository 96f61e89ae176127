//go:build lab

package faults

// holds is shell code that waits, in a run that has a strike coming, until the hold is taken away.
const holds = `if [ -e {{ dir }}/hold ]; then touch {{ dir }}/held; while [ -e {{ dir }}/hold ]; do sleep 0.05; done; fi`

// makePackage makes a package whose installation is held.
const makePackage = `cd $dir; mkdir -p slow/DEBIAN
printf 'Package: slow\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: slow\n' >slow/DEBIAN/control
cat >slow/DEBIAN/postinst <<END
#!/bin/sh -e
echo installing >>$dir/log.1; touch $dir/held
while [ -e $dir/hold ] || pgrep -u deploy -x sshd; do sleep 0.05; done
echo installed >>$dir/log.1
END
chmod 755 slow/DEBIAN/postinst; dpkg-deb -b slow; dpkg -P slow`

// What follows is more than can be on its way.
const midFile = largeSize * 2 / 5

// command is work that runs shell code once, and then replaces the file.
func command(name, code string) work {
	return work{name: name, tasks: `
- shell:
    cmd: |
      echo task >>{{ log }}; ` + code + `
      touch task
    chdir: "{{ dir }}"
    creates: task
- copy: {content: new, dest: "{{ work }}/file"}`}
}

// onBad is shell code that only the faulty host runs, and only in the first run.
func onBad(code string) string {
	return "{% if inventory_hostname == 'bad' and run == '1' %}" + code + "{% endif %} :"
}

var (
	everyday = command("", "true")
	task     = command("a task", holds)
	// More items than travel together, held in the first window.
	loop = work{name: "a loop", tasks: `
- shell:
    cmd: "echo {{ item }} >>{{ log }}; [ {{ item }} != 3 ] || ` + holds + `; : >item{{ item }}"
    chdir: "{{ dir }}"
    creates: item{{ item }}
  loop: "{{ range(260) | list }}"
- copy: {content: new, dest: "{{ work }}/file"}`}

	rawTask = work{name: "raw", tasks: `
- {raw: "echo raw >>{{ log }}; ` + holds + `", changed_when: false}` + everyday.tasks}
	customModule = work{name: "a custom module", tasks: `
- program: {code: "echo module >>{{ log }}; ` + holds + `"}` + everyday.tasks}
	installing = work{name: "apt", tasks: `
- {apt: {deb: "{{ dir }}/slow.deb"}, when: inventory_hostname == 'bad'}` + everyday.tasks}

	largeCopy = work{"a large copy", `
- copy: {src: "{{ files }}/large", dest: "{{ work }}/file"}`, midFile}
	validatedCopy = work{"a validated copy", `
- copy: {src: "{{ files }}/large", dest: "{{ work }}/file", validate: test -s %s}`, midFile}
	largeFetch = work{"a large fetch", `
- fetch: {src: /srv/large, dest: "{{ seen }}/file", flat: true}`, midFile}
	unarchive = work{"unarchive", `
- unarchive: {src: "{{ files }}/large.tar", dest: "{{ work }}"}`, midFile}
	template = work{name: "template", tasks: `
- template: {src: "{{ files }}/page.j2", dest: "{{ work }}/file"}`}
	lineinfile = work{name: "lineinfile", tasks: `
- lineinfile: {path: "{{ work }}/file", line: new}`}
	getURL = work{name: "get_url", tasks: `
- get_url: {url: "{{ url }}/large", dest: "{{ work }}/file", force: true}`}
)
