- name: user, group, services and facts in their corners
  hosts: host1
  gather_facts: false
  become: true
  ignore_errors: true
  tasks:
    - group: {name: dana, gid_min: 3000, gid_max: 3100}
    - group: {name: twin, gid: 100, non_unique: true}
    - user: {name: dana, home: /srv/homes/dana, uid_min: 4000, uid_max: 4100, password: "!", password_expire_max: 30, groups: ""}
    - user: {name: eve, password: "$6$salt$hash", password_lock: true, expires: 2000000000, group: "100", shell: /bin/sh, umask: "027"}
    - user: {name: eve, password: "$6$salt$hash", password_lock: false}
    - user: {name: eve, password: "$6$salt$other", expires: -1, password_expire_min: 2, password_expire_warn: 3, password_expire_account_disable: 9}
    - user: {name: eve, groups: "adm, 27", append: true}
    - user: {name: eve, groups: []}
    - user: {name: fay, password: "", create_home: false}
    - user: {name: fay}
    - user: {name: alice, append: true}
    - user: {name: dana, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_passphrase: open sesame}
    - shell: |
        getent passwd dana eve fay; getent group dana twin; getent shadow dana eve fay | cut -d: -f1,2,4-
        stat -c '%n %a %U' /srv/homes /srv/homes/dana /home/eve /home/fay /home/fay/.profile /srv/homes/dana/.ssh /srv/homes/dana/.ssh/*
        ssh-keygen -y -P 'open sesame' -f /srv/homes/dana/.ssh/id_ed25519 | cut -d' ' -f1
      register: seen
    - debug: {var: seen.stdout_lines}
    - systemd: {name: systemd-journald, enabled: true}
    - systemd: {name: cron, masked: true, enabled: false, state: stopped}
    - systemd: {name: cron, masked: false, enabled: true, state: started}
    - systemd: {name: absent-unit, masked: true}
    - service: {name: cron}
    - setup: {gather_subset: "{{ item }}"}
      loop: ["!hardware", "all,!hardware,!env", "!min,pkg_mgr", "!all,mounts", "all,!min"]
      register: gathered
    - debug:
        msg: "{{ ['env', 'mounts', 'interfaces', 'os_family', 'kernel', 'dns', 'user_id'] | map('regex_replace', '^', 'ansible_') | select('in', item.ansible_facts) | join(' ') }}"
      loop: "{{ gathered.results }}"
      loop_control: {label: "{{ item.item }}"}

- name: umask is for a new account's home alone
  hosts: host1
  gather_facts: false
  become: true
  tasks:
    - user: {name: homeless, create_home: false}
    - user: {name: homeless, umask: "077"}
    - command: stat -c %a /home/homeless
      register: home
    - debug: var=home.stdout
