# ansible_play_hosts gains the hosts of add_host, and is matched again for each batch and refresh.
- hosts: web
  gather_facts: false
  serial: 2
  tasks:
    - debug: msg="{{ ansible_play_hosts }} {{ ansible_play_batch }} {{ ansible_play_hosts_all }}"
      run_once: true
    - add_host: name="{{ item }}" groups=other
      loop: ["z{{ inventory_hostname }}", d1, h3, d1]
      changed_when: false
    - debug: msg="{{ ansible_play_hosts }} {{ ansible_play_batch }} {{ ansible_play_hosts_all }} {{ play_hosts }}"
      run_once: true
    - add_host: name=w{{ inventory_hostname }} groups=web
    - debug: msg="{{ ansible_play_hosts }} {{ ansible_play_batch }} {{ ansible_play_hosts_all }}"
      run_once: true
    - meta: refresh_inventory
    - debug: msg="{{ ansible_play_hosts }} {{ ansible_play_batch }} {{ ansible_play_hosts_all }}"
      run_once: true
