- hosts: localhost
  gather_facts: false
  roles: [app, {role: plain, collections: [n.c]}, n.c.own]
