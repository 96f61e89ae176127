- hosts: localhost
  gather_facts: false
  tasks:
    - group_by: {key: os_Debian, parents: linux}
    - debug: {msg: "{{ groups | dictsort }}"}
- hosts: linux
  gather_facts: false
  tasks:
    - debug: var=inventory_hostname
- hosts: all
  gather_facts: false
  tasks:
    - debug: var=inventory_hostname
- hosts: os_*:!other
  gather_facts: false
  tasks:
    - debug: var=inventory_hostname
