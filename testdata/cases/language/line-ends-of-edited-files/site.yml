- hosts: localhost
  gather_facts: false
  tasks:
    - include_tasks: edit.yml
      loop: ['\r\n', '\r']
      loop_control: {loop_var: end, index_var: n}
