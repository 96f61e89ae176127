- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ seen }} {{ group_names }}"}
