- hosts: all
  gather_facts: false
  tasks:
    - {copy: {dest: /etc/sudoers.d/keep, content: "Defaults env_keep += TOKEN\n"}, become: true}
    - copy: {dest: ~/token, content: old}
    - copy: {dest: ~/.bashrc, content: "export TOKEN=$(cat ~/token)\n"}
    - {command: printenv TOKEN, become: true, changed_when: false, register: old}
    - copy: {dest: ~/token, content: new}
    - {command: printenv TOKEN, become: true, register: new}
    - copy: {dest: ~/.bashrc, content: "umask $(cat /etc/mask 2>/dev/null || echo 022)\n"}
    - {copy: {dest: /etc/mask, content: "077", mode: "644"}, become: true}
    - {shell: umask, become: true, register: mask}
    - {shell: umask, become: true, async: 10, poll: 1, register: job}
    - {copy: {dest: beside, content: a}, register: written, loop: [1, 2]}
    - debug: {msg: "{{ [old, new, mask, job] | map(attribute='stdout') }} {{ written.results | map(attribute='dest') }}"}
    - name: A time limit is for each task
      become: true
      block:
        - copy: {dest: /home/deploy/.bashrc, content: ""}
        - copy: {dest: /etc/sudoers.d/limit, content: "Defaults command_timeout=3\n"}
        - command: sleep 1.7
        - command: sleep 1.7
        - {command: sleep 1.7, become_user: nobody, loop: [1, 2], vars: {ansible_pipelining: true}}
