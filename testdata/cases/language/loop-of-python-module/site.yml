# Each item runs once, in order, and sees the facts that those before it have returned.
- hosts: all
  gather_facts: false
  vars:
    log: "{{ playbook_dir }}/log"
  tasks:
    - name: No facts, and one item fails
      note: {path: "{{ log }}", text: "{{ item }}", extra: {failed: "{{ item == 'c' }}"}}
      loop: [a, b, c, d]
      ignore_errors: true

    - name: A fact halfway decides arguments and conditions
      note: {path: "{{ log }}", text: "{{ item }}{{ first | default('') }}", extra: "{{ {'ansible_facts': {'first': 'F'}} if item == 3 else {} }}"}
      loop: [1, 2, 3, 4, 5, 6]
      when: (item != 5 or first is defined) and (item != 6 or first is undefined)

    - name: A later item needs the fact, and has a lookup with an effect
      note:
        path: "{{ log }}"
        text: "{{ item if item < 3 else second ~ item }}{{ lookup('pipe', 'printf L%s, ' ~ item ~ ' >>' ~ log) if item == 4 else '' }}"
        extra: "{{ {'ansible_facts': {'second': 'S'}} if item == 2 else {} }}"
      loop: [1, 2, 3, 4, 5]

    - name: The lookup comes straight after the fact
      note:
        path: "{{ log }}"
        text: "{{ third | default('-') }}{{ lookup('pipe', 'printf M, >>' ~ log) if item == 3 else '' }}"
        extra: "{{ {'ansible_facts': {'third': 'T'}} if item == 2 else {} }}"
      loop: [1, 2, 3, 4]

    - name: Every item returns a fact
      note: {path: "{{ log }}", text: "{{ sum | default(0) }}", extra: {ansible_facts: {sum: "{{ sum | default(0) + item }}"}}}
      loop: [1, 2, 3, 4]
      register: summed

    - debug:
        msg: "{{ lookup('file', log) }} / {{ sum }} / {{ summed.results | length }}"
