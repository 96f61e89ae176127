- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ [n, m, d, e, f | default('unset'), group_names] }} {{ when | map('string') }} {{ when | map('type_debug') }}"}
