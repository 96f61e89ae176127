- hosts: many
  gather_facts: false
  become: true
  become_flags: -i
  strategy: free
  tasks:
    - delegate_to: "{{ groups.lab[0] }}"
      block:
        - lineinfile: {path: /srv/lines, line: "{{ inventory_hostname }} {{ item }}", create: true}
          loop: [1, 2, 3]
        - command: "true"
        - lineinfile: {path: /srv/lines, line: "{{ inventory_hostname }} last"}

- hosts: lab
  gather_facts: false
  tasks:
    - shell: sort -u /srv/lines | wc -l
      register: lines
    - assert: {that: lines.stdout == '160', fail_msg: "{{ lines.stdout }} lines"}
