- name: Stumble in check mode
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: probe
      command: uname -m
      changed_when: false
    - name: Write
      copy: {dest: /etc/made.conf, content: "a=1\n"}
    - name: needs the file
      lineinfile: {path: /etc/made.conf, line: a=1}
