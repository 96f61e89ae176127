- hosts: localhost
  gather_facts: false
  module_defaults:
    debug: {msg: "{{ later }}"}
  tasks:
    - debug: {msg: own}
    - debug: {msg: "{{ omit }}"}
    - debug: msg=beside
      args: {msg: "{{ later }}"}
    - debug:
      ignore_errors: true
    - set_fact: {later: defined}
    - debug:
