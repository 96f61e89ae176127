- hosts: all
  gather_facts: false
  tags: once
  tasks:
    - block:
        - {fail: , run_once: true}
      rescue:
        - {name: Rescue, debug: {msg: "{{ ansible_failed_task is defined }}"}}
    - {name: After, debug: {msg: "{{ ansible_play_hosts }}"}}
- hosts: all
  gather_facts: false
  any_errors_fatal: true
  tags: always-block
  tasks:
    - block:
        - {fail: , when: inventory_hostname == 'h2'}
      always:
        - {name: Always, debug: }
    - {name: After, debug: }
- hosts: all
  gather_facts: false
  max_fail_percentage: 0
  tags: percent
  tasks:
    - block:
        - {fail: , when: inventory_hostname == 'h2'}
      always:
        - {name: Always, debug: }
    - {name: After, debug: }
- hosts: all
  gather_facts: false
  max_fail_percentage: 0
  tags: percent-rescue
  tasks:
    - block:
        - {fail: , when: inventory_hostname == 'h2'}
      rescue:
        - {name: Rescue, debug: }
    - {name: After, debug: }
- hosts: all
  gather_facts: false
  tags: end
  tasks:
    - block:
        - {fail: , when: inventory_hostname != 'h3'}
      rescue:
        - {meta: end_host, when: inventory_hostname == 'h1'}
        - meta: end_play
- hosts: all
  gather_facts: false
  tags: fatal-handler
  any_errors_fatal: true
  force_handlers: true
  tasks:
    - {debug: , changed_when: true, notify: told}
    - {fail: , when: inventory_hostname == 'h2'}
  handlers:
    - {name: told, debug: }
- hosts: all
  gather_facts: false
  tasks:
    - {name: Last play, debug: , tags: always}
