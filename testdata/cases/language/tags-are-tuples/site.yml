- hosts: all
  gather_facts: false
  tags: [always]
  tasks:
    - debug:
        msg: "{{ ansible_run_tags }} {{ ansible_run_tags == ['all'] }} {{ ansible_run_tags | list == ['all'] }} {{ ansible_skip_tags == [] }}"
    - debug:
        msg: "{{ ansible_run_tags | union(['x']) | sort }} {{ ansible_skip_tags | to_json }} {{ 'a' in ansible_run_tags }}"
    - debug:
        var: item
      loop: "{{ ansible_run_tags }}"
    - debug:
        var: ansible_skip_tags
