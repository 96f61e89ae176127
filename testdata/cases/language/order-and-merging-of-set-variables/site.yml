- hosts: localhost
  gather_facts: false
  vars: {n: {old: 0}}
  tasks:
    - set_fact: {f_z: 1, f_m: {z: 1, a: 2}, f_a: 2}
    - add_host: {name: new, k_z: 1, k_a: 2}
    - include_vars: {dir: more, hash_behaviour: merge}
    - debug: {msg: "{{ query('varnames', '^f_') }} {{ f_m }} {{ hostvars.new | select('match', 'k_') }} {{ n }}"}
