- name: Touch a mark
  ansible.builtin.file: {path: "{{ top }}/mark", state: touch, mode: "0600"}
  vars: {says: Keep the times, mends: true}
- name: Add two lines
  ansible.builtin.lineinfile: {path: "{{ top }}/limits", line: "soft 1\nhard 2", insertbefore: BOF, mode: "0664"}
  vars: {says: as a block, mends: true}
- name: Add an option
  ansible.builtin.replace: {path: "{{ top }}/options", regexp: '^args = (.*)$', replace: 'args = \1 -v'}
  vars: {says: matches its own replacement, mends: true}
- name: Lengthen the path
  ansible.builtin.lineinfile: {path: "{{ top }}/profile", regexp: '^PATH=(.*)$', line: 'PATH=\1:/opt/bin', backrefs: true}
  vars: {says: matches its own replacement, mends: true}
- name: Add a line that varies
  ansible.builtin.lineinfile: {path: "{{ top }}/varying/lines", line: "token = {{ 999999999 | random }}"}
  vars: {says: "line is rendered differently"}
- name: Write a dated template
  ansible.builtin.template: {src: dated.j2, dest: "{{ top }}/varying/dated"}
  vars: {says: "other content on every run, from line 2"}
- name: Write random content
  ansible.builtin.copy: {content: "{{ 999999999 | random }}\n", dest: "{{ top }}/varying/random"}
  vars: {says: content is rendered differently}
- name: Test the settings
  ansible.builtin.command: test -e {{ top }}/options
  notify: Count the reloads
  vars: {says: Count the reloads}
