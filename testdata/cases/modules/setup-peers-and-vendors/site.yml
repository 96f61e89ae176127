- hosts: all
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Give the host addresses that have peers
      shell: |
        set -e
        ip address add 10.99.0.1 peer 10.98.0.0/24 broadcast 10.98.0.255 dev eth0 label eth0:p
        ip address add fd99::1 peer fd98::/64 dev eth0
    - setup: {gather_subset: "!all,!min,network", filter: "eth0*"}
    - debug:
        msg: "{{ [ansible_facts.eth0_p, ansible_facts.eth0.ipv6 | selectattr('scope', 'eq', 'global')] }}"
    - name: Only root may look at the root of the first process
      setup: {gather_subset: "!all,!min,is_chroot"}
      become: "{{ item }}"
      loop: [true, false]
      register: roots
    - debug:
        msg: "{{ roots.results | map(attribute='ansible_facts.ansible_is_chroot') }}"
    - include_tasks: vendor.yml
      loop:
        - {id: rhel, file: redhat-release, text: Red Hat Enterprise Linux release 9.4 (Plow)}
        - {id: rocky, file: redhat-release, text: Rocky Linux release 9.4 (Blue Onyx)}
        - {id: ol, file: oracle-release, text: Oracle Linux Server release 9.4}
        - {id: altlinux, file: altlinux-release, text: ALT Server 10.2}
        - {id: arch, file: arch-release, text: ""}
