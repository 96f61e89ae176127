# A failed result always has a msg.
- hosts: localhost
  gather_facts: false
  tasks:
    - {stat: path=/nope, failed_when: true, ignore_errors: true, register: a}
    - {set_fact: x=1, failed_when: true, ignore_errors: true, register: b}
    - {stat: path=/nope, until: false, retries: 1, delay: 0, ignore_errors: true, register: c}
    - {stat: path=/nope, failed_when: true, ignore_errors: true, register: d, loop: [1]}
    - {debug: var=x, failed_when: true, ignore_errors: true, register: e}
    - {command: "true", failed_when: true, ignore_errors: true, register: f}
    - debug: msg="{{ [a,b,c,d,d.results[0],e,f] | map(attribute='msg', default='-') }}"
    - block: [{stat: path=/nope, failed_when: true}]
      rescue: [debug: var=ansible_failed_result.msg]
