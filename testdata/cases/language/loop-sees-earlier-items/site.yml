# Within a loop, the registered variable is the last item's result, with its loop variables.
- hosts: localhost
  gather_facts: false
  vars: {numbers: [1, 2, 3]}
  tasks:
    - set_fact: {numbers: "{{ numbers + [item] }}"}
      loop: "{{ numbers }}"
      register: last
      when: last is not defined or last.item != 2
    - debug: var=numbers
    - command: "echo {{ said.item | default('none') }} {{ said.n | default('none') }}"
      loop: [a, b, c]
      register: said
      loop_control: {index_var: n}
    - debug: msg="{{ said.results | map(attribute='stdout') }}"
    - command: "true"
      loop: [a, b, c]
      register: ran
      loop_control: {label: "{{ ran.item }} {{ ran.rc }}", break_when: "ran.item == 'b'"}
