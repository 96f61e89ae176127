- hosts: all
  gather_facts: false
  tasks:
    - package: {name: book, state: present, use: shelf}
      register: result
    - debug: {var: result.shelved}
