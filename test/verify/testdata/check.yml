- name: Stumble in check mode
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: probe
      wait_for: {path: /etc/passwd}
    - name: may delete
      command: find /srv -name "*.old" -delete
      changed_when: false
    - name: Write
      copy: {dest: /etc/made.conf, content: "a=1\n"}
    - name: needs the file
      lineinfile: {path: /etc/made.conf, line: a=1}
