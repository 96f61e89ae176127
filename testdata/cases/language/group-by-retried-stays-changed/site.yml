- name: "play5"
  hosts: "all"
  gather_facts: false
  tasks:
    - block:
        - name: "t23"
          fail: null
      rescue:
        - block:
            - name: "t14"
              debug: "msg=\"{{ ansible_play_hosts | join('+') }} {{ ansible_play_batch | join('+') }}\""
          always:
            - name: "t11"
              register: "r"
              until: "r.attempts | default(0) > 1"
              delay: 0
              ansible.builtin.group_by:
                key: "made_{{ inventory_hostname == 'h1' }}"
