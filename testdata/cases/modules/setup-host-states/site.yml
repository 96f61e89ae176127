- hosts: all
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Give the host odd mounts, an alias, local facts, and a facter without Puppet
      shell: |
        set -e
        mkdir -p /etc/ansible/facts.d '/mnt/a"b c' /mnt/share
        mount -t tmpfs /dev/none '/mnt/a"b c'; mount -t tmpfs '\\server\share' /mnt/share
        ip address add 10.99.0.1/24 dev eth0; ip address add 10.99.0.2/24 dev eth0 label eth0:a
        echo '{"a": 1}' >/etc/ansible/facts.d/app.facts.fact; ln -s none /etc/ansible/facts.d/gone.fact
        printf '#!/bin/sh\n[ "$1" != --puppet ] && echo "{\\"a\\": 1}"\n' >/usr/local/bin/facter; chmod +x /usr/local/bin/facter
        printf 'search\nnameserver 127.0.0.1\noptions a: b:1\n' >/etc/resolv.conf
        hostname node; printf '127.0.0.1 localhost\n127.0.1.1 node.four.example node\n::1 node.six.example node\n' >/etc/hosts
    - setup:
      register: all
    - debug:
        msg:
          - "{{ found.ansible_mounts | selectattr('mount', 'match', '/mnt/') | sort(attribute='mount') | items2dict(key_name='mount', value_name='device') }}"
          - "{{ [found.ansible_eth0_a, found.facter_a, found.ansible_dns, found.ansible_fqdn] }}"
          - "{{ [found.ansible_local.apps, found.ansible_local.gone is string] }}"
      vars:
        found: "{{ all.ansible_facts }}"
    - include_tasks: describe.yml
      loop:
        - {name: cores of two kinds, listed: 16, cores: 10, siblings: 16, bios: Linode, vendor: Linode}
        - {name: some of many, listed: 2, cores: 8, siblings: 16, bios: other, vendor: Microsoft Corporation}
        - {name: plain, listed: 4, cores: 2, siblings: 4, bios: other, vendor: Red Hat}
      loop_control: {label: "{{ item.name }}"}
    - include_tasks: release.yml
      loop:
        - {point: "11.9", release: [NAME=Raspbian, ID=raspbian, VERSION_ID=11, VERSION_CODENAME=bullseye]}
        - {point: forky/sid, release: [NAME=Debian, ID=debian, VERSION_CODENAME=forky]}
        - {point: forky/sid, release: [NAME=Debian, ID=debian, VERSION_CODENAME=forky], lsb: n/a}
        - {point: "", release: [NAME=SLES, ID=sles, VERSION_ID=16.0, 'PRETTY_NAME="SUSE Linux Enterprise"', VARIANT_ID=transactional]}
