- hosts: all
  gather_facts: false
  tasks:
    - name: What a plugin gives is data
      ansible.builtin.debug:
        msg: "{{ [group_names, zone, label, host_word, group_word, 'zone' | community.general.dict_kv('key')] }}"
