- name: "play3"
  hosts: "db"
  gather_facts: false
  any_errors_fatal: true
  max_fail_percentage: 0
  tasks:
    - block:
        - name: "t8"
          failed_when: "'web' in group_names"
          delay: 0
          fail: null
      rescue:
        - name: "t7"
          debug: {}
