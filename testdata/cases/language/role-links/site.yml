- name: A role behind a link
  hosts: localhost
  gather_facts: false
  roles: [linked]
