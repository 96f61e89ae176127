- hosts: localhost
  gather_facts: false
  vars: {outer: of the play}
  tasks:
    - debug: {msg: "{% set z = [5] %}{{ 'z' | from_context }}"}
    - debug: {msg: "{% if true %}{% set outer = 'set' %}{% endif %}{{ 'outer' | from_context }}"}
    - debug: {msg: "{% set y = 1 %}{% for z in [1] %}{% set y = 2 %}{{ 'z' | from_context }} {{ 'y' | from_context }}{% endfor %}"}
    - debug: {msg: "{{ 'outer' | from_context }}"}
    - debug: {msg: "{% set z = nothing %}{{ 'outer' | from_context }}"}
