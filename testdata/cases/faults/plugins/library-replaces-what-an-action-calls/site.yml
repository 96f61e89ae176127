- hosts: localhost
  gather_facts: false
  tasks:
    - copy: {content: text, dest: "{{ playbook_dir }}/a"}
      register: r
    - debug: &shown {msg: "{{ [r.own, r.options, r.content] }}"}
    - ansible.builtin.template: {src: page.j2, dest: "{{ playbook_dir }}/b"}
      register: r
    - debug: *shown
    - package: {name: nothing, use: apt}
      register: r
    - debug: *shown
    - service: {name: nothing, state: started, use: systemd}
      register: r
    - debug: *shown
    - shell: echo hello
      register: r
    - debug: *shown
    - command: echo hello
      register: r
    - debug: *shown
