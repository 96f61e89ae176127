- name: Facts, keys, selections, mounts and kernel settings
  hosts: host1
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
    key: /etc/apt/trusted.gpg.d/debian-archive-bookworm-stable.asc
  tasks:
    - name: Seed
      shell: |
        set -e
        apt-get install -y -qq --no-install-recommends gnupg python3-debian >/dev/null
        mv {{ key }} /srv/key.asc
        printf '# table\n/dev/a none swap sw 0 0\n/dev/b /b ext4 defaults\n' >/srv/fstab
        printf '# note\n#deb http://127.0.0.1:8803/off stable main # why\n' >/etc/apt/sources.list.d/off.list
    - getent: {database: "{{ item[0] }}", key: "{{ item[1] }}", fail_key: false}
      loop: [[passwd, alice], [group, none], [services, ssh]]
    - service_facts:
    - package_facts:
    - debug:
        msg:
          - "{{ [ansible_facts.getent_passwd, ansible_facts.getent_group, ansible_facts.getent_services] }}"
          - "{{ ['ssh.service', 'ssh', 'getty@.service', 'rescue.service', 'systemd-fsckd.service'] | select('in', ansible_facts.services) | map('extract', ansible_facts.services) }}"
          - "{{ ansible_facts.packages.bash[0] | dict2items | rejectattr('key', 'in', ['version', 'arch']) | items2dict }}"
    - dpkg_selections: {name: "{{ item[0] }}", selection: "{{ item[1] }}"}
      loop: [[bash, hold], [bash, hold], [bash, install], [no-such, hold]]
      ignore_errors: true
    - debconf: {name: demo, question: demo/many, vtype: multiselect, value: "{{ item }}"}
      loop: [[b, a], [a, b]]
    - apt_key: "{{ item }}"
      register: keys
      loop:
        - {file: /srv/key.asc}
        - {url: "file:///srv/key.asc", id: "0xf8d2585b8783d481"}
        - {id: 8783D481, state: absent}
        - {file: /srv/key.asc, keyring: /etc/apt/trusted.gpg.d/own.gpg}
    - shell: apt-key finger 2>/dev/null | grep -B3 '8783 D481' | grep -v ^pub
      register: listed
    - debug:
        msg: "{{ [keys.results | map(attribute='key_id'), keys.results | map(attribute='fp'), keys.results[3].after, listed.stdout_lines] }}"
    - name: A source that is commented out is taken over
      apt_repository: {repo: "deb http://127.0.0.1:8803/off stable main", update_cache: false}
    - name: A source that cannot be fetched is taken back
      apt_repository: {repo: "deb file:/srv/none ./", update_cache_retries: 1, update_cache_retry_max_delay: 0}
      ignore_errors: true
    - deb822_repository: {name: "{{ item[0] }}", uris: "http://127.0.0.1:8803/", suites: ./, signed_by: "{{ item[1] }}", pdiffs: false, date_max_future: 0}
      loop:
        - [By_URL 1.0, "file:///srv/key.asc"]
        - [inline, "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmDME\n-----END PGP PUBLIC KEY BLOCK-----\n"]
      loop_control: {label: "{{ item[0] }}"}
      register: sources
    - debug:
        msg: "{{ sources.results | map(attribute='repo') }}"
    - ansible.posix.mount: "{{ {'fstab': '/srv/fstab', 'path': '/mnt/a b/c', 'src': 'tmpfs', 'fstype': 'tmpfs'} | combine(item) }}"
      ignore_errors: true
      loop:
        - {state: mounted, opts: size=1m}
        - {state: mounted, opts: size=1m}
        - {state: mounted, opts: size=2m, boot: false}
        - {state: remounted}
        - {state: unmounted}
        - {state: unmounted}
        - {state: ephemeral}
        - {state: absent}
        - {state: mounted, path: /mnt/bad, fstype: nonesuch}
        - {state: mounted, path: /mnt/bound, src: /srv, fstype: none, opts: bind}
        - {state: mounted, path: /mnt/bound, src: /srv, fstype: none, opts: bind}
        - {state: present, path: none, src: /dev/c, fstype: swap, opts: sw}
        - {state: present, path: /b, src: /dev/b, fstype: ext4}
    - name: Settings of the host's own network namespace
      ansible.posix.sysctl: "{{ {'name': 'net.ipv4.ip_default_ttl', 'sysctl_file': '/etc/sysctl.d/80-net.conf'} | combine(item) }}"
      ignore_errors: true
      loop: [{value: 70}, {value: 70}, {value: 71, reload: false}, {value: 71}, {value: 72, sysctl_set: true}, {value: 999, sysctl_set: true}]
    - shell: cat /proc/sys/net/ipv4/ip_default_ttl; find /mnt -maxdepth 2 -type d | sort; findmnt -no TARGET /mnt/bound
      register: after
    - debug: var=after.stdout_lines
