- name: Use the tags and the other sections
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: accepted
      shell: echo x >>/etc/accepted
      tags: verify-accept
    - name: once
      command: mkdir /etc/once
      tags: molecule-idempotence-notest
    - name: never
      command: /bin/false
      tags: molecule-notest
    - name: ignored
      shell: mkdir -p /srv/state; date +%N >/srv/state/stamp
      changed_when: false
    - name: dated
      copy: {dest: /etc/year, content: "{{ now().year }}"}
    - name: <b>secret</b>
      shell: echo hunter2 >>/etc/hidden
      check_mode: false
      no_log: true
    - name: controller
      command: "true"
      delegate_to: localhost
      become: false
      changed_when: false
