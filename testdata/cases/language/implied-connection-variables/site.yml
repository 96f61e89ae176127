- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ ansible_host }} {{ ansible_pipelining }} {{ ansible_ssh_pipelining }} {{ ansible_module_compression }}"}
    - debug: {msg: "{{ ansible_pipelining }}"}
      vars: {ansible_ssh_pipelining: true}
- hosts: one
  gather_facts: false
  port: 2345
  remote_user: someone
  tasks:
    - debug: {msg: "{{ ansible_port | default(22) }}"}
    - debug: {msg: "{{ ansible_host }} {{ [ansible_delegated_vars[item].ansible_host, ansible_delegated_vars[item].ansible_user, ansible_delegated_vars[item].ansible_port] }}"}
      delegate_to: "{{ item }}"
      loop: [two, three, localhost]
