- name: "play4"
  hosts: "all"
  gather_facts: false
  roles:
    - "role7"
  tasks:
    - name: "t11"
      delay: 0
      fail: null
