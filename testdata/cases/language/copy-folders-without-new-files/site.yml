# An empty source makes nothing. A folder gets directory_mode when none of its files is copied.
- hosts: localhost
  gather_facts: false
  vars: {here: "{{ playbook_dir }}"}
  tasks:
    - shell: umask 022; mkdir -p empty tree/old/deep out/tree/old/deep; touch tree/new tree/old/deep/f out/tree/old/deep/f
      args: {chdir: "{{ here }}"}
    - copy: {src: empty, dest: "{{ here }}/out/"}
    - copy: {src: tree, dest: "{{ here }}/out/", force: false, mode: "0644", directory_mode: "0700"}
    - command: find {{ here }}/out -type d -printf '%P %m\n'
      register: first
    - copy: {src: tree, dest: "{{ here }}/out/", force: false, mode: "0644", directory_mode: "0700"}
    - command: find {{ here }}/out -type d -printf '%P %m\n'
      register: second
    - debug: msg="{{ [first.stdout_lines | sort, second.stdout_lines | sort] }}"
