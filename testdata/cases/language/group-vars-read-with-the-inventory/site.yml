- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ [rank, other, own, inventory_hostname_short, beside | default('unread')] }}"}
