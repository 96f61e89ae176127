# ping stands for a manager, so that the case runs on any machine.
- hosts: localhost
  gather_facts: false
  module_defaults:
    ping: {data: from the defaults}
  tasks:
    - package: {use: "{{ 'ping' }}"}
      register: by_option
    - package: {}
      vars: {ansible_package_use: ping}
      register: by_variable
    - debug: {msg: "{{ [by_option.ping, by_variable.ping] }}"}
