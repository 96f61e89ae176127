- hosts: all
  gather_facts: false
  roles: [example.site.web.proxy]

- hosts: all
  gather_facts: false
  collections: [example.site]
  roles: [web.proxy]

- hosts: all
  gather_facts: false
  tasks:
    - include_role:
        name: example.site.web.proxy
