# A vars plugin gets a host's groups together, folder by folder, and is asked again after a change.
- hosts: web
  gather_facts: false
  tasks:
    - debug: {msg: "{{ asked_about }} {{ two_folders }}"}
    - debug: {msg: "{{ with_early }} {{ with_late }} {{ with_enabled }} {{ with_last }} {{ among_plugins }} {{ own_or_enabled }}"}
    - debug: {msg: "{{ note | default('no note') }}"}
    - copy: {content: first, dest: "{{ playbook_dir }}/note"}
    - debug: {msg: "{{ note }} {{ hostvars.h1.note }}"}
    - {shell: "printf second >{{ playbook_dir }}/note", changed_when: false}
    - debug: {msg: "{{ note }} {{ hostvars.h1.note }}"}
