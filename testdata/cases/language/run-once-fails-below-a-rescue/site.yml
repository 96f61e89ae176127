- hosts: all
  gather_facts: false
  tasks:
    - block:
        - block:
            - fail:
              run_once: true
      rescue:
        - debug: {msg: after an inner block}
    - block:
        - include_tasks: once.yml
      rescue:
        - debug: {msg: after an include}
    - block:
        - import_tasks: once.yml
      always:
        - debug: {msg: always after an import}
      rescue:
        - debug: {msg: after an import}
    - block:
        - block:
            - fail:
              run_once: true
          always:
            - debug: {msg: the inner always}
      rescue:
        - debug: {msg: after an inner always}
