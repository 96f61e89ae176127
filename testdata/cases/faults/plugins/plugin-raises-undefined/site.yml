- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars: {d: {a: "{{ nothing }}"}}
  tasks:
    - debug: {msg: "{{ 1 | boom | default('d') }}"}
    - debug: {msg: "{{ 1 | jboom | default('d') }}"}
    - debug: {msg: "{{ d | member | default('d') }}"}
    - debug: {msg: "{{ lookup('l') | default('d') }}"}
    - debug: {msg: "{{ lookup('l', 1) | default('d') }}"}
