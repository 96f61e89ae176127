all:
  vars:
    ansible_connection: "local"
    ansible_python_interpreter: "/usr/bin/python3"
  children:
    web:
      hosts:
        h1:
          vb: "host1"
        h2: {}
      vars: {}
    db:
      hosts:
        h2: {}
        h3:
          vb: "host2"
      vars:
        va: "group3"
