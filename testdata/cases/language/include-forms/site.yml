- hosts: all
  gather_facts: false
  tasks:
    - {name: Once, include_tasks: show.yml, run_once: true, vars: {word: once}}
    - {name: Host variable, include_tasks: show.yml, vars: {word: "{{ inventory_hostname }}"}}
    - {name: Same item twice, include_tasks: show.yml, loop: [a, a], loop_control: {loop_var: word}, when: inventory_hostname != 'h3'}
    - {name: Pairs, include_tasks: file=show.yml, vars: {word: pairs}, register: r}
    - {name: Templated apply, include_tasks: {file: show.yml, apply: {when: "inventory_hostname == 'h2'", delegate_to: "{{ 'h1' }}"}}, vars: {word: applied}}
    - when: gate is undefined
      block:
        - include_tasks: flip.yml
    - {name: Undefined file, include_tasks: "{{ absent }}", ignore_errors: true}
    - {name: Hidden, include_tasks: show.yml, no_log: true, vars: {word: hidden}}
    - {import_tasks: command.yml, changed_when: false, register: inherited}
    - debug: {msg: "{{ inherited.stdout | default('not inherited') }}"}
      run_once: true
    - include_tasks: ends.yml
    - {name: Left, debug: {msg: "{{ ansible_play_batch }}"}}
