- hosts: all
  gather_facts: false
  vars:
    here: "{{ out }}/{{ manent_environment }}-{{ inventory_hostname }}"
  tasks:
    - name: Note the run
      ansible.builtin.shell: echo {{ manent_environment }} {{ inventory_hostname }} {{ manent_version }} >>{{ out }}/runs
    - name: Leave a value for the next batch
      ansible.builtin.set_fact: {token: "from-{{ inventory_hostname }}"}
    - name: Write the version
      ansible.builtin.copy: {dest: "{{ here }}", content: "{{ manent_version }}", mode: "0644"}
      notify: Restart
    - name: Wait if told to
      ansible.builtin.shell: if test -e {{ out }}/hold; then touch {{ out }}/held; sleep 60; fi
      when: inventory_hostname == 'web2'
    - name: Use what format 2 keeps
      ansible.builtin.copy:
        dest: "{{ here }}.secrets"
        content: "{{ lookup('password', 'credentials/db') }} {{ hostvars.web1.token }}"
        mode: "0644"
      when: format2 is defined
    - name: Refuse the bad version
      ansible.builtin.fail: {msg: this version does not start}
      when: manent_version == 'bad'
  handlers:
    - name: Restart
      ansible.builtin.command: cp {{ here }} {{ here }}.running
