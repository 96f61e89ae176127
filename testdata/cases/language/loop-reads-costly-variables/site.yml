# Values are kept between items only in loops of more than eight.
- hosts: localhost
  gather_facts: false
  vars:
    many: "{{ range(200) | map('string') | list }}"
    with_item: "{{ (many + [item]) | list }}"
    with_total: "{{ many + [total | default(0)] }}"
    through_another: "{{ with_item | reverse | list }}"
    by_name: "{{ many + [lookup('vars', 'item')] }}"
    from_hostvars: "{{ many + [hostvars.localhost.total | default('none')] }}"
    counted: "{{ many + [lookup('pipe', 'echo x >>count; wc -l <count')] }}"
    by_chance: "{{ many | shuffle }}"
    of_result: "{{ many + [last.msg | default('first')] }}"
  tasks:
    - debug: {msg: "{{ with_item[-1] }} {{ through_another[0] }} {{ by_name[-1] }} {{ many | length }}"}
      loop: [a, b, c, d, e, f, g, h, i, j]
    - set_fact: {total: "{{ with_total[-1] + item }}"}
      loop: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    - debug: {msg: "{{ total }} {{ from_hostvars[-1] }}"}
    - debug: {msg: "{{ counted[-1] }}"}
      loop: [a, b, c, d, e, f, g, h, i, j]
    - set_fact: {orders: "{{ orders | default([]) + [by_chance | join(',')] }}"}
      loop: [a, b, c, d, e, f, g, h, i, j]
    - debug: {msg: "{{ orders | unique | length }}"}
    - debug: {msg: "{{ of_result[-1] }} {{ item }}"}
      register: last
      loop: [a, b, c, d, e, f, g, h, i, j]
    - debug: {msg: "{% set own = many %}{% set _ = own.append(item) %}{{ own | length }} {{ own[-1] }}"}
      loop: [a, b, c, d, e, f, g, h, i, j]
