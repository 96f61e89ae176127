- name: Count the reloads
  ansible.builtin.shell: echo x >>{{ top }}/varying/reloads
