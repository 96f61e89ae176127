# What a profile, a wrapper or a program in .bashrc does cannot be foreseen, so it is done again after each change.
- hosts: all
  gather_facts: false
  become: true
  vars: {ansible_pipelining: true}
  tasks:
    - user: {name: lp, shell: /bin/bash}
    - shell: "{{ item }}"
      loop: ["echo 'export NV=2' >>~/.profile", "echo $NV", "echo 'export NV=3' >>~/.profile", "echo $NV"]
      become_user: lp
      become_flags: -i
      register: looped
    - debug: {msg: "{{ looped.results | map(attribute='stdout') }}"}

    - name: sudo has the login shell expand the task's environment
      command: printenv A B
      environment: {A: $HOME/.gem, B: "${HOME}", PATH: "$HOME/bin:$PATH"}
      become_user: lp
      become_flags: -i
      register: expanded
    - debug: {var: expanded.stdout_lines}
    - become_user: lp
      become_flags: -i
      block:
        - shell: sleep 2; echo 'export NV=4' >>~/.profile; touch ~/done
          async: 30
          poll: 0
        - wait_for: {path: ~/done}
        - {command: printenv NV, register: background}
    - debug: {var: background.stdout}

    - copy: {dest: /usr/local/bin/lsh, mode: "0755", content: "#!/bin/sh\nexec /bin/bash -l \"$@\"\n"}
    - become: false
      vars: {ansible_shell_executable: /usr/local/bin/lsh}
      block:
        - lineinfile: {path: ~/.profile, line: export A=1}
        - {command: printenv A, register: wrapped}
    - become: false
      vars: {ansible_shell_executable: /bin/bash -l}
      block:
        - lineinfile: {path: ~/.profile, line: export A=2}
        - {command: printenv A, register: flagged}
        - {command: id -un, become: true, register: as_root}

    - become: false
      lineinfile: {path: ~/.bashrc, insertbefore: BOF, line: 'if command -v mytool >/dev/null; then eval "$(mytool init)"; fi'}
    - {shell: echo $MY, become: false, register: before}
    - copy: {dest: /usr/local/bin/mytool, mode: "0755", content: "#!/bin/sh\necho export MY=1\n"}
    - {shell: echo $MY, become: false, register: after}
    - debug: {msg: "{{ [wrapped, flagged, as_root, before, after] | map(attribute='stdout') }}"}
