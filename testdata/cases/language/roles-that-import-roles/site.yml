- hosts: all
  gather_facts: false
  roles: [outer, outer, leaver]
