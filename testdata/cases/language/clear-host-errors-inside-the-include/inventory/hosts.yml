all:
  vars:
    ansible_connection: "local"
    ansible_python_interpreter: "/usr/bin/python3"
    vb: "all3"
  children:
    web:
      hosts:
        h1: {}
        h2: {}
      vars:
        va: "group1"
    db:
      hosts:
        h2:
          va: "host2"
        h3: {}
      vars: {}
