- name: Corners of replace, ini_file, find and the files of SSH keys
  hosts: host1
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
    one: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAXUpjNmKQIwJOgrJO8VfHKQw70lYjRYTH0mXpt9CY7/
    two: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFfQEurFhc27R0Qk5Jt5t4Lu5jH3YD44RVkzfUTmd5mJ
  tasks:
    - name: Seed
      shell: |
        mkdir -p /srv/e/m/a/b && cd /srv/e
        printf 'a=1\r\nb=2\r\n' >crlf; printf '[s]\r\nk = 1\r\n' >crlf.ini
        printf '[peer]\nid = 1\nip = a\n\n[peer]\nid = 2\n#ip = x\nip = b\n[flags]\n#quick\nk = 1\nk = 2\n;k = 3\n' >many.ini
        printf '\n{{ one }} mine\n\nfrom="a b",no-pty {{ two }}\nnot a key\n' >keys
        printf 'a.example {{ one }}\nb.example,c {{ one }}\n@cert-authority *.example {{ two }}\n' >known
        touch m/r m/w m/a/b/deep; chmod 400 m/r; chmod 666 m/w
    - name: Replace in a file with CRLF
      replace: {path: /srv/e/crlf, regexp: "{{ item }}", replace: x}
      loop: ['^a=1$', '^b']
    - name: ini_file
      community.general.ini_file: "{{ {'path': '/srv/e/many.ini'} | combine(item) }}"
      diff: true
      register: ini
      ignore_errors: true
      loop:
        - {path: /srv/e/crlf.ini, section: s, option: j, value: "2"}
        - {section: peer, section_has_values: [{option: id, value: "2"}], option: ip, value: c, modify_inactive_option: false}
        - {section: peer, section_has_values: [{option: id, value: "3"}], option: ip, value: d}
        - {section: peer, section_has_values: [{option: id, value: "1"}], state: absent}
        - {section: flags, option: quick, allow_no_value: true}
        - {section: flags, option: k, value: "2", state: absent, exclusive: false}
        - {section: flags, option: k, value: "9"}
        - {section: flags, option: k, value: "8", allow_no_value: true}
        - {section: empty}
        - {section: empty, allow_no_value: true}
        - {path: /srv/e/none.ini, section: a, state: absent}
        - {path: /srv/e/top.ini, option: a, value: b}
    - debug:
        msg: "{{ ini.results | reject('failed') | map(attribute='msg') }}"
    - name: find
      find: "{{ {'paths': '/srv/e/m'} | combine(item) }}"
      register: found
      loop:
        - {mode: "0400"}
        - {mode: "0602", exact_mode: false}
        - {mode: "u=rw,go=rw"}
        - {recurse: true, depth: 1, file_type: any}
        - {recurse: true, limit: 2}
        - {size: -1, age: -1h, excludes: [r]}
    - debug:
        msg: "{{ [item.files | map(attribute='path') | sort, item.examined, item.msg] }}"
      loop: "{{ found.results }}"
      loop_control: {label: "{{ item.item }}"}
    - name: authorized_key
      ansible.posix.authorized_key: "{{ {'user': 'root', 'path': '/srv/e/keys', 'manage_dir': false} | combine(item) }}"
      diff: true
      loop:
        - {key: "{{ two }}", key_options: 'no-pty,from="a b"'}
        - {key: "{{ one }}"}
        - {key: "{{ one }} other"}
    - name: known_hosts
      known_hosts: "{{ {'path': '/srv/e/known'} | combine(item) }}"
      diff: true
      loop:
        - {name: a.example, key: "a.example {{ two }}", state: absent}
        - {name: b.example, key: "b.example {{ one }}"}
        - {name: d.example, key: "d.example {{ one }}"}
    - name: A hashed host is found again
      known_hosts: {path: /tmp/hashed, name: h.example, key: "h.example {{ one }}", hash_host: true}
      loop: [first, again]
    - command: ssh-keygen -F h.example -f /tmp/hashed
