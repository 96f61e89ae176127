- name: Names
  debug:
    msg: "{{ role_name }} {{ ansible_role_name }} {{ role_names }}"
  changed_when: true
  notify: "{{ role_name }} : Reload"
