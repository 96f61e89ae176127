- hosts: localhost
  gather_facts: false
  vars: {p: 1}
  tasks:
    - block:
        - {fail: , vars: {a: "{{ p }}", c: x}, loop: [1], loop_control: {loop_var: z}}
      vars: {b: 2}
      rescue:
        - debug: {msg: "{{ [ansible_failed_task.vars, ansible_failed_task.loop_control] | string }}"}
    - block:
        - {fail: , vars: {a: "{{ p }}"}}
      rescue:
        - debug: {msg: "{{ [ansible_failed_task.vars, ansible_failed_task.loop_control] | string }}"}
    - block:
        - {fail: }
      vars: {b: 2}
      rescue:
        - debug: {msg: "{{ [ansible_failed_task.vars, ansible_failed_task.loop_control] | string }}"}
