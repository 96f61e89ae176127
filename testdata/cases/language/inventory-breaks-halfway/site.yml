- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: in all}

- hosts: web
  gather_facts: false
  tasks:
    - debug: {msg: in web}
