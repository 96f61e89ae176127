all:
  vars:
    ansible_connection: "local"
    ansible_python_interpreter: "/usr/bin/python3"
  children:
    web:
      hosts:
        h1: {}
        h2: {}
      vars:
        vb: "group1"
    db:
      hosts:
        h2: {}
        h3: {}
      vars: {}
