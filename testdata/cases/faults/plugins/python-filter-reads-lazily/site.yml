# A filter's arguments are rendered only where it reads them, and its objects work like any value.
- hosts: all
  gather_facts: false
  vars:
    shape: {sides: "{{ 1 + 2 }}", missing: "{{ never_defined }}", token: "{{ lookup('password', playbook_dir ~ '/token') }}"}
    whole: {sides: "{{ shape.sides }}", more: ["{{ 'a' ~ 1 }}"]}
  tasks:
    - debug: {msg: "{{ [shape | pick('sides'), (shape | same).sides, shape | pick('missing') | default('none')] }}"}
    - debug: {msg: "{{ [never_defined | or_else(1), never_defined | same | default(2), hostvars | pick('localhost') | pick('inventory_hostname')] }}"}
    - debug: {msg: "{{ [whole | dumped, whole | as_yaml, 'a' | upper, lookup('rendered', 'whole')] }}"}
    - debug: {msg: "{{ (hostvars | same).localhost.inventory_hostname }} {{ (playbook_dir ~ '/token') is exists }}"}
    - debug: {msg: "{{ shape | pick('missing') }}"}
      ignore_errors: true
    - debug:
        msg:
          - "{{ ('192.0.2.1' | address + 1) | string }} {{ '192.0.2.1' | address | int }}"
          - "{{ '192.0.2.1' | address in '192.0.2.0/30' | network }} {{ ('192.0.2.0/30' | network)[2] }}"
          - "{{ ('192.0.2.0/30' | network).hosts() | map('string') | list }}"
          - "{{ ['192.0.2.10', '192.0.2.9'] | map('address') | sort | map('string') | list }}"
    - debug: {msg: "{{ '192.0.2.1' | address }}"}
      ignore_errors: true
