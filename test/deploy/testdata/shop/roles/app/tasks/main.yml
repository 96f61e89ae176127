- name: Note the run
  ansible.builtin.shell: echo {{ shop_version }} $(date +%s%N) >> /srv/runs
  changed_when: false

- name: Note what the balancer says of this host
  ansible.builtin.shell: >-
    echo {{ shop_version }} $(python3 -c 'import urllib.request as u; print(u.urlopen("http://{{ hostvars[groups.balancers[0]].ansible_host }}:8404/;csv").read().decode())'
    | grep ^shop,{{ inventory_hostname }}, | cut -d, -f18) >> /srv/states
  changed_when: false
  when: shop_version == 2

- name: Install the program
  ansible.builtin.template: {src: shop.py.j2, dest: /srv/shop.py, mode: "0755"}
  notify: Restart the shop

- name: Install the unit
  ansible.builtin.copy:
    dest: /etc/systemd/system/shop.service
    content: "[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/usr/bin/python3 /srv/shop.py\n"

- name: Start the shop
  ansible.builtin.service: {name: shop, state: started}
