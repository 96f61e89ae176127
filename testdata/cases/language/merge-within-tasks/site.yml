# The vars of blocks, tasks and includes replace each other, and merge only with other kinds.
- hosts: localhost
  gather_facts: false
  vars: {h: {play: 1}}
  tasks:
    - vars: {h: {block: 1}}
      block:
        - {debug: {msg: "{{ h | sort }}"}, vars: {h: {task: 1}}}
        - {import_tasks: show.yml, vars: {h: {import: 1}}}
        - {include_tasks: show.yml, vars: {h: {include: 1}}}
        - {include_tasks: outer.yml, vars: {h: {outer: 1}}}
        - {import_role: {name: part}, vars: {h: {import: 1}}}
