- hosts: localhost
  gather_facts: false
  tasks:
    - shell: printf old >kept; printf new >source; printf old >fetched; ln fetched other-name; printf text >'100%'
    - name: Mistakes pass while there is nothing to write
      copy: "{{ {'dest': 'kept', 'content': 'old'} | combine(item) }}"
      loop: [{thirsty: true}, {force: maybe}, {force: maybe, content: new}]
    - name: And under check mode
      copy: {dest: kept, content: new, thirsty: true}
      check_mode: true
    - name: They fail a write
      copy: "{{ {'content': 'new'} | combine(item) }}"
      loop: [{dest: kept, thirsty: true}, {dest: absent, force: maybe}]
      register: refused
      failed_when: false
      changed_when: false
    - debug: {msg: "{{ refused.results | map(attribute='msg') | map('regex_search', 'thirsty|force') }}"}
    - name: fetch keeps a file's other names
      fetch: {src: source, dest: fetched, flat: true}
    - name: A lone percent sign in a file's address
      get_url: {url: "file://{{ playbook_dir }}/100%", dest: ./got}
    - shell: cat kept fetched other-name got; test ! -e absent
      register: state
    - debug: {var: state.stdout}
