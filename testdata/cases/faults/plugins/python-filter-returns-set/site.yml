- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ [3, 1, 2] | as_set }}"}
    - debug: {msg: "x{{ [3, 1, 2] | as_set }}"}
    - debug: {msg: "{{ [3, 1] | as_set | type_debug }}"}
    - debug: {msg: "{{ ([3, 1, 2] | as_set) - ([1] | as_set) }}"}
    - debug: {msg: "{{ ([3, 1] | as_set).union([7]) | sort }}"}
    - debug: {msg: "{{ {'a': [3, 1] | as_set} | to_json }}"}
    - debug: {msg: "{{ {'a': [3, 1] | as_set} }}"}
    - debug: {msg: "{{ [([1] | as_set) == [1], ([1] | as_set) is sequence, ([1] | as_set) is iterable, 1 in [1] | as_set, [] | as_set | length, ([] | as_set) is truthy] }}"}
    - debug: {msg: "{{ [3, 1] | as_set | join('+') }} {{ [3, 1] | as_set | first }} {{ [3, 1] | as_set | max }} {{ [3, 1] | as_set | union([2]) }} {{ [3, 1] | as_set | map('string') }} {{ [1, 2] | difference([1] | as_set) }} {{ [1] is subset([1, 2] | as_set) }} {{ [3, 1] | as_set | unique }}"}
    - debug: {msg: "{{ [[3, 1] | as_set] | flatten | length }}"}
    - debug: {msg: "{{ [3, 1] | as_set | to_yaml }}"}
    - debug: {msg: "{{ [3, 1] | as_set | to_nice_yaml }}"}
    - debug: {msg: "{{ ([1] | as_set)[0] }}"}
      ignore_errors: true
    - debug: var=item
      loop: "{{ [2, 1] | as_set }}"
    - debug: var=item
      with_items: "{{ [2, 1] | as_set }}"
