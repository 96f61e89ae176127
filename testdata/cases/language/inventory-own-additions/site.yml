# A task that adds hosts or groups sees groups as it was when the task began.
- hosts: all
  gather_facts: false
  tasks:
    - add_host: {name: "n{{ groups['all'] | length }}-{{ item }}", groups: x}
      loop: [a, b, c]
    - add_host: {name: "{{ item }}", groups: y, first: "{{ idx }}"}
      loop: [p, q, p]
      loop_control: {index_var: idx}
      when: item not in groups.all
    - debug: msg="{{ groups }} {{ hostvars.p.first }}"
      run_once: true
    - group_by: key="g{{ groups | length }}"
    - add_host: {name: "{{ inventory_hostname }}", foo: "{{ foo | default('') }}{{ item }}"}
      loop: [1, 2]
    - debug: msg="{{ groups }} {{ foo | default('none') }}"
