- hosts: all
  gather_facts: false
  remote_user: someone
  vars: {address: "{{ ansible_host | default('none') }}"}
  tasks:
    - debug: {msg: "{{ item }} and then {{ address }}"}
      loop: ["{{ ansible_host | default('none') }}", "{{ address }}", "{{ ansible_user | default('none') }}"]
    - debug: {msg: "{{ item }}"}
      with_items: "{{ [ansible_ssh_host | default('none'), ansible_search_path | length] }}"
    - debug: {msg: "{{ item }}"}
      loop: ["{{ ansible_host }}"]
      when: inventory_hostname == 'two'
    - debug: {msg: "{{ address }}"}
      when: ansible_host is defined
    - debug: {msg: "{{ item }}"}
      loop: [1]
      when: ansible_user is defined
