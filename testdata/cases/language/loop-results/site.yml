- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: An item sees the one before
      command: echo {{ r.stdout | default('') }}{{ item }}
      loop: [a, b, c]
      register: r
      when: r.stdout | default('') != 'ab'
    - debug: {msg: "{{ r.results | map(attribute='stdout', default='-') }}"}
    - name: Even a skipped one
      command: echo {{ item }}
      loop: [1, 2, 3]
      register: s
      when: item != 1 and s is defined and s is skipped
    - name: Facts of a failed loop
      set_fact: {kept: "{{ item }}"}
      loop: [1, 2]
      failed_when: item == 2
    - debug: {msg: "{{ kept | default('none') }}"}
    - name: Undefined in one item
      debug: {msg: "{{ item.x }}"}
      loop: [{x: 1}, {}, {x: 3}]
      register: r
    - debug: {msg: "{{ [r.failed, r.msg, r.results | map(attribute='failed')] }}"}
    - {name: Bad label, debug: , loop: [1], loop_control: {label: "{{ absent }}"}}
    - {name: Bad label when skipped, debug: , loop: [1], loop_control: {label: "{{ absent }}"}, when: false}
    - {name: Undefined loop and item, debug: , loop: "{{ absent }}", when: item.x}
    - {name: Undefined member, debug: , with_items: "{{ r.nope }}", when: r.nope is defined}
    - {name: Null items, debug: , with_items: "{{ none }}"}
    - {name: Null loop, debug: , loop: "{{ none }}"}
    - {name: Omitted item, debug: , loop: [1, "{{ omit }}"]}
    - {name: Keys, debug: , loop: "{{ {'a': 1}.keys() }}"}
    - {name: Pairs, debug: , loop: "{{ {'a': 1}.items() }}"}
    - {name: Range, debug: , loop: "{{ range(2) }}"}
    - {name: Zip, debug: , loop: "{{ [1] | zip([2]) }}"}
    - {name: Items of a mapping, debug: , with_items: {a: 1}}
    - {name: Errors per item, fail: , loop: [true, false], ignore_errors: "{{ item }}"}
    - {name: Reached, debug: }
