- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ place }} {{ within }} {{ site_members }} {{ group_names }}"}
    - meta: refresh_inventory
    - debug: {msg: "{{ place }} {{ within }} {{ site_members }} {{ group_names }}"}
