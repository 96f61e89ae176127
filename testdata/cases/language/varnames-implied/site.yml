- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ query('varnames', '^ansible_.*(host|user|timeout|search_path|executable)$') | sort }}"
    - debug:
        msg: "{{ query('varnames', '^ansible_.*user$') | sort }}"
      remote_user: somebody
    - debug:
        msg: "{{ vars.keys() | select('match', 'ansible_.*timeout') }}"
    - debug:
        msg: "{{ lookup('template', 't.j2') }}"
