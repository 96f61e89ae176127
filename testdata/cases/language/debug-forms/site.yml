- hosts: localhost
  gather_facts: false
  vars: {a: 1, d: {k: [1, 2]}, nothing: null, names: [a, d.k], n: 3}
  ignore_errors: true
  tasks:
    - {name: Variable in a loop, debug: {var: a}, loop: [x], loop_control: {index_var: i}}
    - {name: Named by the item, debug: {var: "{{ item }}"}, loop: "{{ names }}"}
    - {name: Extended, debug: {var: a}, loop: [x], loop_control: {extended: true, loop_var: v}}
    - {name: Null variable, debug: {var: nothing}}
    - {name: Null message, debug: {msg: null}}
    - {name: Empty message, debug: {msg: ""}}
    - {name: Expression, debug: {var: "d.k | length + 1"}}
    - {name: Braces by mistake, debug: {var: "{{ d }}"}}
    - {name: Braces around a number, debug: {var: "{{ n }}"}}
    - {name: Both, debug: {var: a, msg: b}}
    - {name: Changed variable, debug: {var: a}, changed_when: true}
    - {name: Failed variable, debug: {var: a}, failed_when: true}
    - {name: Checked variable, debug: {var: a}, failed_when: false}
    - {name: Retried variable, debug: {var: a}, until: true}
    - {name: Accents, debug: {msg: "é ☃ \U0001F600 \t"}}
    - {name: Omitted variable, debug: {var: "{{ omit }}"}}
    - {name: Assertion in a loop, assert: {that: item == 1}, loop: [1]}
    - {name: Assertion with a list message, assert: {that: true, success_msg: [a, b]}}
    - {name: Assertion in braces, assert: {that: "{{ a == 1 }}"}}
    - {name: Assertion as pairs, assert: that="a == 1" quiet=yes}
    - {name: Empty assertion, assert: {that: []}}
    - {name: "", debug: }
    - {name: "  padded  ", debug: }
    - {name: "{{ omit }}", debug: }
