# The task runs for each host, but its facts and its failure reach all. With one fork, hosts go one after another.
- hosts: h1,h2
  gather_facts: false
  strategy: host_pinned
  tasks:
    - set_fact: {chosen: "{{ inventory_hostname }}"}
      run_once: true
      when: inventory_hostname == 'h1'
    - debug: {msg: "{{ chosen }}"}
- hosts: h1,h2,h3
  gather_facts: false
  strategy: host_pinned
  tasks:
    - name: Guard
      assert: {that: inventory_hostname != 'h2', quiet: true}
      run_once: true
    - debug: {msg: past the guard}
