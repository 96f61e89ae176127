# An action plugin sees its play, and adds hosts and groups. A test's answer is true or false, whatever its plugin returns.
- hosts: localhost
  gather_facts: false
  vars: {colour: green}
  tasks:
    - enrol: {name: one, groups: [new]}
    - enrol: {name: two, groups: [new]}
    - enrol: {name: one, groups: [new]}
    - sort_in: {key: a b, parents: [outer]}
    - debug: {msg: "{{ groups.new }} {{ groups.outer }} {{ hostvars.two.seen }} {{ 'abc' is filled }} {{ '' is filled }}"}
- hosts: new
  gather_facts: false
  serial: 1
  tasks:
    - debug: {msg: "{{ group_names }}"}
