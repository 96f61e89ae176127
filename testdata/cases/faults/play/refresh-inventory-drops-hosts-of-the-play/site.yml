# A host that the play no longer matches gets no more tasks or handlers, in this batch or a later one.
- hosts: web
  gather_facts: false
  serial: [3, 1]
  handlers:
    - name: Notified
      debug: {msg: handled}
  tasks:
    - debug: {msg: before}
      changed_when: true
      notify: Notified
    - name: Retire h2 and h4, and move h3
      copy:
        dest: "{{ inventory_file }}"
        content: "[web]\nh1\n[spare]\nh3\n[all:vars]\nansible_connection=local\n"
      run_once: true
    - meta: refresh_inventory
    - set_fact: {shared: true}
      run_once: true
    - debug: {msg: "{{ ansible_play_batch }} {{ ansible_play_hosts }}"}
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ shared is defined }}"}
