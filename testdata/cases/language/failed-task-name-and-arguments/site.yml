- hosts: localhost
  gather_facts: false
  tasks:
    - vars: {app: shop}
      block:
        - name: Deploy {{ app }}
          command: /bin/false
          register: deployed
      rescue:
        - debug: {msg: "{{ ansible_failed_task.name }} ran {{ ansible_failed_result.invocation.module_args._raw_params }}, {{ deployed.invocation is defined }}"}
    - block:
        - stat: {path: /}
          failed_when: true
      rescue:
        - debug: {msg: "[{{ ansible_failed_task.name }}] {{ ansible_failed_result.invocation.module_args.path }}"}
