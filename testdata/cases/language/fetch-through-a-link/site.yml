- hosts: localhost
  gather_facts: false
  tasks:
    - shell: echo old > real; ln -s real link; ln -s absent broken
      args: {chdir: "{{ playbook_dir }}"}
    - fetch: {src: "{{ playbook_dir }}/source", dest: "{{ item }}", flat: true}
      loop: [link, broken, link]
    - debug: {msg: "{{ query('lines', 'cat real absent; readlink link broken') }}"}
