- hosts: localhost
  gather_facts: false
  tasks:
    - lineinfile: {path: "{{ playbook_dir }}/a", line: x, create: true}
      register: r
    - debug: &shown {var: "r.own is defined"}
    - unarchive: {src: "{{ playbook_dir }}/site.yml", dest: "{{ playbook_dir }}", remote_src: true}
      register: r
    - debug: *shown
    - include_role: {name: included}
    - lineinfile: {path: "{{ playbook_dir }}/a", line: "{{ item }}"}
      loop: [y, z]
      register: r
    - debug: {var: "r.results | map(attribute='own')"}
- hosts: localhost
  gather_facts: false
  roles: [listed]
