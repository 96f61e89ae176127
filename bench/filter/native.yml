# The same as site.yml, with a built-in filter.
- name: Call a built-in filter
  hosts: all
  gather_facts: false
  tasks:
    - name: Shout
      ansible.builtin.debug:
        msg: "{{ inventory_hostname | upper }}"
