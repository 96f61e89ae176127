- name: Accounts, keys and crontabs on a host that is not fresh
  hosts: host1
  gather_facts: false
  become: true
  tasks:
    - shell: |
        echo EXPIRE=2035-01-01 >>/etc/default/useradd
        echo 'old:$6$salt$abc:2500:100::/tmp:/bin/sh' >>/etc/passwd
        mkdir /srv/keys; touch /srv/keys/alice
        install -d -o alice -m 755 /home/alice/.ssh; ln -sf /srv/keys/alice /home/alice/.ssh/authorized_keys
        install -d -o deploy /srv/own
        printf 'MAILTO="a"\n#Ansible: one\n@daily x\nMAILTO=b\n#Ansible: one\n@daily y\n' | crontab -
    - name: Never expire, whatever useradd's default
      user: {name: ann, expires: -1, password: "!", password_lock: true}
    - name: An account that shadow does not have
      user: {name: old, password: "$6$salt$abc", password_expire_max: 30, local: null, generate_ssh_key: null}
    - name: The folder that a link leads to is not the user's
      authorized_key: {user: alice, key: ssh-ed25519 AAAA1, follow: true}
      register: followed
    - name: A comment from a YAML block
      authorized_key: {user: ann, key: ssh-ed25519 AAAA1, comment: "folded\n"}
    - name: Another user's keys, without root
      authorized_key: {user: alice, key: ssh-ed25519 AAAA1, path: /srv/own/alice, manage_dir: false}
      become: false
    - name: A variable that is set again further down
      cron: {name: MAILTO, env: true, job: a}
    - name: A name that is used again further down
      cron: {name: one, special_time: daily, job: x}
    - name: An empty guard is a guard
      command: {cmd: "true", creates: ""}
      check_mode: true
    - shell: |
        grep -E '^(ann|old):' /etc/shadow | cut -d: -f1,2,4-; grep ^old: /etc/passwd; crontab -l
        stat -c '%n %a %U' /srv/keys /srv/keys/alice /home/alice/.ssh /srv/own/alice; grep . /home/ann/.ssh/authorized_keys
      register: seen
    - debug: {msg: "{{ seen.stdout_lines + [followed.keyfile] }}"}
