# A vars plugin of the inventory's stage is asked only about the inventory's folder, and group_vars beat it.
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ early }} {{ late }} {{ contested }}"}
