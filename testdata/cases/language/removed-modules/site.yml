- hosts: localhost
  gather_facts: false
  tasks:
    - import_tasks: "{{ imported | default('fine') }}.yml"
    - block:
        - include_tasks: "{{ included | default('fine') }}.yml"
      rescue:
        - debug: {msg: rescued}
