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
    # A module's failure has an exception too, which failed_when puts aside.
    - {command: "false", register: module, failed_when: module.exception is not defined}
    - {raw: "false", register: bare, failed_when: false}
    - {fail: {}, register: local, failed_when: false}
    - debug: msg="{{ [module, bare, local] | map('list') | map('select', 'search', 'exception') | list }}"
    - {include_tasks: empty.yml, register: included}
    - debug: var=included
