- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ [rank, other, own, inventory_hostname_short, beside | default('unread')] }}"}
    - group_by: {key: late}
    - add_host: {name: new, groups: parent}
    - debug: {msg: "{{ [late | default('unread'), hostvars.new.late | default('unread'), hostvars.new.other] }}"}
