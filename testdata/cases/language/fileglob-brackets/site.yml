- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ query('fileglob', 'files/' ~ item) | map('basename') | sort }}"}
      loop: ["[a-z_-].txt", "[-a].txt", "[^a].txt", "[!a].txt", "[]a].txt"]
