- name: Prepare
  ansible.builtin.shell: |
    mkdir -p {{ top }} && cd {{ top }} && mkdir enabled varying rivals old
    for name in hosts limits motd draft stale sample old/a varying/stamp varying/lines; do echo first >$name; done
    printf 'args = -q\n' >options
    printf 'PATH=/bin\n' >profile
    printf 'admin\n' >secrets && chmod 600 secrets
  args: {creates: "{{ top }}"}
