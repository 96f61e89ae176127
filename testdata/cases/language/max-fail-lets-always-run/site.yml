- name: "play4"
  hosts: "web"
  gather_facts: false
  max_fail_percentage: 34
  tasks:
    - block:
        - name: "t21"
          fail: null
      always:
        - name: "t14"
          debug: "{{ given }}"
      run_once: true
