- hosts: localhost
  gather_facts: false
  vars:
    both: !!set {a, b}
    same: !!set {b, a}
    one: !!set {b}
  tasks:
    - name: A set is no list
      debug:
        msg:
          - "{{ both | type_debug }} {{ one }} {{ [one] }} {{ both - both }}"
          - "{{ [one == ['b'], both == same, both != one, both is sequence, both is iterable, 'a' in both] }}"
          - "{{ [one < both, both < same, both <= same, both > one, one >= both] }}"
          - "{{ both - one }}"
          - "{{ both.union(['c'], one) | sort }}"
          - "{{ both.intersection(['a', 'z']) }}"
          - "{{ both.symmetric_difference(['a', 'b', 'z']) }}"
          - "{{ [one.issubset(both), one.issuperset(both), one.isdisjoint(['a'])] }}"
          - "{% set own = both.copy() %}{{ own.add('c') }}{{ own.discard('a') }}{{ own.remove('b') }}{{ own }} {{ both | length }}"
          - "{{ one[0] | default('no index') }} {{ one | to_json }} {{ both | difference(one) }}"
    - set_fact: {stored: "{{ one }}"}
    - debug: {msg: "{{ stored | type_debug }}"}
    - name: unique minds case beside an item that has no hash
      debug:
        msg:
          - "{{ ['a', 'A', 'a'] | unique }}"
          - "{{ ['a', 'A', {'k': 1}, 'a', {'k': 1}] | unique }}"
          - "{{ [[1], 'a', 'A'] | unique }}"
    - name: subelements passes over any skipped but false
      debug: {msg: "{{ query('subelements', entries, 'k') | map('last') }}"}
      vars:
        entries: [{k: [1], skipped: null}, {k: [2], skipped: false}, {k: [3], skipped: 0}, {k: [4]}]
    - name: An empty name finds the folder
      debug: {msg: "{{ lookup('first_found', ['', 'site.yml']) == playbook_dir }}"}
    - name: pipe waits for all who hold its output, and for none who hold only stderr
      debug:
        msg:
          - "{{ lookup('pipe', '(sleep 1.3; echo late) & echo early') }}"
          - "{{ query('lines', 'sleep 2 >/dev/null & echo early') }}"
    - debug: {msg: "{{ 'a%2Bb+c%zz%4' | urldecode }}"}
