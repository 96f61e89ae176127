- hosts: all
  gather_facts: false
  tasks:
    - name: only h3 knows that h1 has failed
      debug: {msg: "{{ ansible_play_hosts | join('+') }}"}
      failed_when: inventory_hostname == 'h1'
