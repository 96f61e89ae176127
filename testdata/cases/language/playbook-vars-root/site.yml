- hosts: localhost
  gather_facts: false
  roles: [r]
  tasks:
    - import_tasks: sub/t.yml
    - debug: {msg: "{{ a }} {{ s | default('-') }}"}
    - block:
        - {name: stop, fail: {}, when: a == 'top', throttle: 2, changed_when: false}
      rescue:
        - debug: {msg: "{{ ansible_failed_task | dict2items | rejectattr('key', 'in', ['loop_control']) | items2dict }}"}
