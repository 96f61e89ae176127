- name: A template is true, whatever it would yield
  hosts: web
  gather_facts: false
  any_errors_fatal: "{{ false }}"
  tasks:
    - fail:
      when: inventory_hostname == 'web1'
    - debug: {msg: not reached}
