- name: Install HAProxy
  ansible.builtin.apt: {name: haproxy, install_recommends: false, update_cache: "{{ shop_version == 1 }}"}

- name: Configure it
  ansible.builtin.template: {src: haproxy.cfg.j2, dest: /etc/haproxy/haproxy.cfg, validate: haproxy -c -f %s}
  notify: Reload HAProxy

- name: Start it
  ansible.builtin.service: {name: haproxy, state: started}
