- name: What a loop's modules were called with
  hosts: localhost
  gather_facts: false
  tasks:
    - stat: {name: "{{ item }}", follow: "yes"}
      loop: [absent]
      register: looked
    - debug:
        msg: "{{ [args.name, args.path, args.follow, args.checksum_algorithm] }}"
      vars:
        args: "{{ looked.results[0].invocation.module_args }}"
    - copy: {dest: "{{ playbook_dir }}/{{ item }}", content: x}
      loop: [made]
      register: copied
    - debug:
        msg: "{{ copied.results[0].invocation.module_args.dest | basename }}"
    - stat: {path: absent}
      register: single
    - debug: {msg: "{{ 'invocation' in single }}"}
    - shell: exit {{ item }}
      loop: [1]
      register: ran
      failed_when: false
    - debug: {msg: "{{ ran.results[0] | join(' ') }} / {{ ran.results[0].invocation.module_args | join(' ') }}"}
