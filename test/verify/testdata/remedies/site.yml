# Each task with `says` is a finding, whose remedy has those words, and YAML only if it has `mends`.
# Failures are ignored, so that one run shows all. The cases are model-labelled.
- name: Repeat faults in roles and includes
  hosts: all
  gather_facts: false
  become: true
  ignore_errors: true
  vars: {top: /etc/shop}
  pre_tasks:
    - ansible.builtin.import_tasks: prepare.yml
  roles:
    - commands
    - edits
    - rivals
    - {role: site, site_name: blog}
    - {role: site, site_name: wiki}
  post_tasks:
    - name: Keep the state after the first run
      ansible.builtin.shell: |
        { find . -printf '%p %y %m %u %l\n'; grep -r -v -e '^# BEGIN' -e '^# END' --exclude-dir=varying .; getent group packers; } | sort >/etc/state
      args: {chdir: "{{ top }}", creates: /etc/state}
