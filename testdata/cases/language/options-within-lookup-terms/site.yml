- hosts: localhost
  gather_subset: [min]
  tasks:
    - debug: {msg: "{{ query('ini', 'my key section=my part file=my dir/a.ini', 'k', 'none default=hello  world', quoted) }}"}
      vars: {quoted: 'none default="a b"'}
    - debug: {msg: "{{ lookup('csvfile', 'a file=a.csv delimiter=,', 'b') }} {{ [lookup('env', 'NO_SUCH', default=none)] }}"}
    - debug: {msg: "{{ (ansible_facts | list + hostvars.localhost | list) | select('match', '_ansible') }}"}
    - debug: {msg: {_ansible_x: 1, kept: [{_ansible_y: 2}]}}
