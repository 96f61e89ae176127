- hosts: all
  gather_facts: false
  tasks:
    - {apt: {name: [fish, tcsh, zsh], install_recommends: false, update_cache: true}, become: true}
    - include_tasks: run.yml
      vars: {ansible_shell_type: "{{ shell[0] }}", ansible_shell_executable: "{{ shell[1] }}"}
      loop: [[fish, /usr/bin/fish], [csh, /usr/bin/tcsh], [sh, /usr/bin/zsh], [sh, /bin/bash -eo pipefail]]
      loop_control: {loop_var: shell}
    - {user: {name: alice, shell: /usr/bin/fish}, become: true}
    - {authorized_key: {user: alice, key: "{{ lookup('file', ansible_ssh_private_key_file ~ '.pub') }}"}, become: true}
    - vars: {ansible_user: alice}
      block:
        - command: fish -c 'set -Ux FIRST 1'
        - {command: printenv FIRST, register: universal}
    - {copy: {dest: /etc/fish/conf.d/second.fish, content: "set -gx SECOND 2\n"}, become: true}
    - {command: printenv SECOND, register: shared, vars: {ansible_user: alice}}
    - debug: {msg: "{{ universal.stdout }} {{ shared.stdout }}"}
