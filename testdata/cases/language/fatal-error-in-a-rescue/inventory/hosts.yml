all:
  vars:
    ansible_connection: local
  hosts:
    h1:
    h2:
    h3:
