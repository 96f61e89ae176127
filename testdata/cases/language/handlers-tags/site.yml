- hosts: localhost
  gather_facts: false
  tags: play
  tasks:
    - {name: Change, debug: , changed_when: true, notify: [told, more], tags: inner}
    - {name: Always, debug: , changed_when: true, notify: told, tags: always}
    - meta: flush_handlers
    - {name: Again, debug: , changed_when: true, notify: told, tags: inner}
  handlers:
    - {name: told, debug: , tags: never}
    - {name: more, include_tasks: more.yml}
