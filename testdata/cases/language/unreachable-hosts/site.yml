- hosts: all
  gather_facts: false
  tasks:
    - {name: Ignored, ping: , ignore_unreachable: true, register: r}
    - debug: {msg: "{{ [r is unreachable, r is failed, r.changed] }}"}
    - {name: Ignored loop, ping: , ignore_unreachable: true, loop: [1, 2], register: r}
    - debug: {msg: "{{ [r is unreachable, r is failed, r.results | length] }}"}
    - block:
        - {name: Not saved by ignore_errors, ping: , ignore_errors: true}
      rescue:
        - {name: Rescue, debug: }
      always:
        - {name: Always, debug: {msg: "{{ ansible_play_hosts }}"}}
- hosts: gone
  gather_facts: false
  tasks: [{debug: }]
- hosts: all
  gather_facts: false
  tasks:
    - meta: clear_host_errors
    - {name: Same play, debug: }
- hosts: all
  gather_facts: false
  tasks:
    - {name: Back, debug: }
    - {name: Through a delegate, ping: , delegate_to: gone, when: inventory_hostname == 'h1'}
