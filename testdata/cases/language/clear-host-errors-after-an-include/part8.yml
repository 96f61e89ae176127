- name: "t9"
  fail: null
  when: "inventory_hostname == 'h3'"
