- name: Append a line
  ansible.builtin.shell: echo '192.0.2.1 db' >>{{ top }}/hosts
  changed_when: false
  vars: {says: only if it is missing, mends: true}
- name: Append a password
  ansible.builtin.shell: echo 'swordfish' >>{{ top }}/secrets
  vars: {says: adds to /etc/shop/secrets}
- name: Append the time
  ansible.builtin.shell: date +%N >>{{ top }}/varying/stamp
  vars: {says: adds to /etc/shop/varying/stamp}
- name: Make a key
  ansible.builtin.shell: head -c 16 /dev/urandom | base64 >{{ top }}/varying/key
  vars: {says: is missing, mends: true}
- name: Keep one more copy
  ansible.builtin.shell: mkdir -p /etc/copies && cp {{ top }}/motd /etc/copies/$(date +%s%N)
  vars: {says: a new file}
- name: Leave a worker running
  ansible.builtin.shell: nohup sleep 300 >/dev/null 2>&1 &
  vars: {says: leaves sleep running}
