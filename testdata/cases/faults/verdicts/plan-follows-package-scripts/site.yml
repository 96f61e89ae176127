- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: Install, apt: {deb: /srv/shop.deb}}
    - {name: A folder that the script makes, file: {path: /var/lib/shop, state: directory, owner: shop, mode: "0755"}}
    - {name: Another mode for it, file: {path: /var/lib/shop, mode: "0700"}}
    - {name: A link that it makes, file: {path: /etc/shop/enabled/default, state: absent}}
    - {name: A file that only an upgrade alters, file: {path: /etc/shop/shop.conf, mode: "0644"}}
    - {name: A folder of tmpfiles, file: {path: /var/run/shop, state: directory, owner: shop, group: shop, mode: "2775"}}
    - {name: Unknown - a folder that it may make, file: {path: /var/lib/shop-cache, state: directory}}
    - {name: Unknown - a folder of a unit, file: {path: /var/lib/shop-state, state: directory}}
    - {name: Unknown - within a tree that it alters, file: {path: /srv/stock/old, mode: "0700"}}
    - {name: Unknown - a file that it writes, copy: {dest: /etc/shop/made.conf, content: mine, force: false}}
    - {name: Unknown - what its own program makes, file: {path: /etc/shop/plugins/basket, src: ../shop.conf, state: link}}
    - {name: Probe its program, command: shop version, changed_when: false, check_mode: false, register: version}
    - {name: A new file with unknown content, template: {src: other.j2, dest: /etc/shop/new.conf}}
    - {name: A link to that, file: {path: /etc/shop/plugins/new, src: /etc/shop/new.conf, state: link}}
    - {name: Unknown - an edit to that, lineinfile: {path: /etc/shop/new.conf, line: version = 1.0}}
    - {name: A file that begins otherwise, template: {src: other.j2, dest: /etc/shop/shop.conf}, notify: Restart}
    - {name: Unknown - one that begins alike, template: {src: same.j2, dest: /etc/shop/kept.conf}}
    - {name: Unknown - a service that it starts, service: {name: shop, state: started}}
    - {name: A service that cannot have started, service: {name: shop-guest, state: started, enabled: true}}
  handlers:
    - {name: Restart, service: {name: shop, state: restarted}}
