- hosts: all
  gather_facts: false
  tasks:
    - {group_by: {key: made}, failed_when: inventory_hostname == 'h1', ignore_errors: true}
    - {add_host: {name: extra, groups: made}, failed_when: true, ignore_errors: true}
    - {group_by: {key: other}, register: r, changed_when: r is not changed}
    - debug: {msg: "{{ groups.made | join('+') }}"}
