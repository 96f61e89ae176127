- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ lookup('template', item) }}"}
      loop: [inner.j2, outer.j2]
