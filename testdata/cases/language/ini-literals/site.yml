- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ lookup('vars', item) | type_debug }} {{ lookup('vars', item) | to_json }}"}
      loop: "{{ query('varnames', '^v_') | sort }}"
