- name: Close the folder
  ansible.builtin.file: {path: "{{ top }}/rivals/data", mode: "0700"}
  vars: {says: sets the mode of /etc/shop/rivals/data to 0700}
