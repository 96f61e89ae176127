- name: "play11"
  hosts: "all"
  gather_facts: false
  tasks:
    - block:
        - name: "t38"
          fail: null
      always:
        - name: "t37"
          loop:
            - "a"
          failed_when: "'web' in group_names"
          debug: "msg=\"{{ ansible_play_hosts | join('+') }} {{ ansible_play_batch | join('+') }}\""
      delegate_to: "h2"
