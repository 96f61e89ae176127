- hosts: localhost
  gather_facts: false
  tasks:
    - lineinfile: {path: "{{ playbook_dir }}/log", line: "{{ item }}", create: true}
      loop: [2024-01-02 03:04:05, 2024-01-02T03:04:05.5Z, {on: 2024-01-02}]
      loop_control: {label: one}
    - copy: {content: 2024-01-02 03:04:05, dest: "{{ playbook_dir }}/copied"}
    - command: {argv: [echo, 2024-01-02T03:04:05+02:00]}
      register: said
    - debug: {msg: "{{ query('file', 'log', 'copied') + [said.stdout] }}"}
