- name: Make a folder
  ansible.builtin.command: mkdir {{ top }}/spool
  vars: {says: looks before it acts, mends: true}
- name: Make a private folder
  ansible.builtin.command: mkdir -m 700 {{ top }}/private
  vars: {says: is missing, mends: true}
- name: Link into a folder
  ansible.builtin.command: ln -s {{ top }}/sample {{ top }}/enabled
  vars: {says: looks before it acts, mends: true}
- name: Link by a relative name
  ansible.builtin.command: ln -s sample current
  args: {chdir: "{{ top }}"}
  vars: {says: is missing, mends: true}
- name: Publish the draft
  ansible.builtin.command: mv {{ top }}/draft {{ top }}/published
  vars: {says: is missing, mends: true}
- name: Remove a file
  ansible.builtin.command: rm {{ top }}/stale
  vars: {says: looks before it acts, mends: true}
- name: Remove a folder by two commands
  ansible.builtin.shell: rm {{ top }}/old/a && rmdir {{ top }}/old
  vars: {says: still there, mends: true}
- name: Make a group
  ansible.builtin.command: groupadd packers
  vars: {says: looks before it acts, mends: true}
- name: Only look
  ansible.builtin.command: cat {{ top }}/sample
  vars: {says: altered nothing, mends: true}
- name: Close a file
  ansible.builtin.command: chmod 640 {{ top }}/sample
  vars: {says: looks before it acts, mends: true}
- name: Copy the same bytes
  ansible.builtin.command: cp {{ top }}/motd {{ top }}/motd.copy
  vars: {says: undo each other}
- name: Edit what is edited already
  ansible.builtin.command: sed -i s/first/second/ {{ top }}/motd.copy
  vars: {says: undo each other}
- ansible.builtin.include_tasks: appends.yml
