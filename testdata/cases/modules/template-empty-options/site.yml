- hosts: localhost
  gather_facts: false
  tasks:
    - name: An option that is null or empty is off
      template: {src: blocks.j2, dest: "{{ playbook_dir }}/out", trim_blocks: null, lstrip_blocks: "", follow: null}
      loop: [first, again]
    - debug:
        msg: "{{ lookup('file', playbook_dir + '/out') }}"
