- name: "play3"
  hosts: "all"
  gather_facts: false
  tasks:
    - block:
        - name: "t9"
          changed_when: "inventory_hostname == 'h3'"
          notify: "topic"
          delay: 0
          debug: null
      rescue:
        - meta: "flush_handlers"
      always:
        - meta: "flush_handlers"
  handlers:
    - name: "last"
      fail: null
      listen: "topic"
