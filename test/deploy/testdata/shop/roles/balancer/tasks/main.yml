- name: Install HAProxy
  ansible.builtin.apt: {name: haproxy, install_recommends: false, update_cache: "{{ shop_version == 1 }}"}

- name: Configure it
  ansible.builtin.template: {src: haproxy.cfg.j2, dest: /etc/haproxy/haproxy.cfg, validate: haproxy -c -f %s}
  notify: Reload HAProxy

- name: Start it
  ansible.builtin.service: {name: haproxy, state: started}

- name: Reload it now
  ansible.builtin.meta: flush_handlers

- name: Wait for the new process, since a reload only sends a signal
  ansible.builtin.uri: {url: "http://localhost:8404/;csv", return_content: true}
  register: stats
  until: "'release-' ~ shop_version ~ ',' in stats.content | default('')"
  retries: 200
  delay: 0.05
