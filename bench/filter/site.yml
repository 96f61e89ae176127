# One call of a Python filter in an otherwise empty run: the cost of starting Python for plugins.
- name: Call a custom filter
  hosts: all
  gather_facts: false
  tasks:
    - name: Shout
      ansible.builtin.debug:
        msg: "{{ inventory_hostname | shout }}"
