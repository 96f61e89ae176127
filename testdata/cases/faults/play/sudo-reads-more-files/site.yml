# sudo and PAM also read the files that their settings name, NSS, and the account of the user who runs sudo.
- hosts: all
  gather_facts: false
  become: true
  vars: {ansible_pipelining: true}
  tasks:
    - copy: {dest: /etc/sudo.env, content: "FOO=1\n"}
    - copy: {dest: /etc/sudoers.d/env, content: "Defaults env_file=/etc/sudo.env\n", mode: "0440"}
    - lineinfile: {path: /etc/pam.d/sudo, line: "session required pam_env.so envfile=/etc/proxy.env"}
    - {shell: echo $FOO $BAR, register: first}
    - copy: {dest: /etc/sudo.env, content: "FOO=2\n"}
    - {shell: echo $FOO $BAR, register: second}
    - copy: {dest: /etc/proxy.env, content: "BAR=3\n"}
    - {shell: echo $FOO $BAR, register: third}

    - command: apt-get install -y libnss-extrausers libpam-tmpdir
    - user: {name: web}
    - shell: "sed -i 's/^group:.*/group: files extrausers/' /etc/nsswitch.conf; touch /var/lib/extrausers/group"
    - {command: id -Gn, become_user: web}
    - copy: {dest: /var/lib/extrausers/group, content: "ext:x:5000:web\n", mode: "0644"}
    - {command: id -Gn, become_user: web, register: groups_now}
    - debug: {msg: "{{ [first, second, third, groups_now] | map(attribute='stdout') }}"}

    - raw: rm -rf /tmp/user
    - command: mktemp

    - name: A login whose password has expired keeps its connection
      shell: "useradd -m -s /bin/bash ops; cp -a ~deploy/.ssh ~ops/; chown -R ops: ~ops; echo ops:pw | chpasswd; chage -d 100 ops"
    - {command: id -un, become: false, vars: {ansible_user: ops}}
    - lineinfile: {path: /etc/login.defs, regexp: ^PASS_MAX_DAYS, line: PASS_MAX_DAYS 365}
    - command: chage -M 365 ops
    - {command: id -un, become: false, vars: {ansible_user: ops}}

    - command: chage -E 0 deploy
    - name: sudo refuses an expired account
      command: id -un
      ignore_errors: true
