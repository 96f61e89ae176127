- hosts: all
  gather_facts: false
  tasks:
    - name: A computed limit need not be whole
      wait_for_connection:
        timeout: "{{ 25 / 2 }}"
        connect_timeout: 4.5
        delay: 0.1
    - name: A module refuses one that is not
      wait_for:
        timeout: 0.5
      ignore_errors: true
