# Each task after the first has a fault for which verify offers YAML. Failures are ignored, so that one run shows all.
- name: Repeat every fault
  hosts: all
  gather_facts: false
  become: true
  ignore_errors: true
  tasks:
    - name: Prepare
      copy: {dest: /etc/boot.conf, content: "OPTIONS=\"quiet\"\n", force: false}
    - name: changed_when
      command: uname -r
    - name: creates
      shell: date +%N >/etc/token
    - name: touch
      file: {path: /etc/marker, state: touch}
    - name: restarted
      service: {name: cron, state: restarted}
    - name: password
      user: {name: sam, password: "{{ 'not-a-secret' | password_hash('sha512') }}"}
    - name: two lines
      lineinfile: {path: /etc/security/limits.conf, line: "sam soft nofile 1\nsam hard nofile 2"}
    - name: replace
      replace: {path: /etc/boot.conf, regexp: '^OPTIONS="(.*)"$', replace: 'OPTIONS="\1 console=ttyS0"'}
    - name: append
      shell: echo "{{ item }} db" >> /etc/names
      loop: [192.0.2.1, 192.0.2.2]
      changed_when: false
    - name: mkdir
      command: mkdir /srv/spool
    - name: ln
      command: ln -sfn /srv/spool /srv/current
    - name: chmod
      command: chmod 750 /srv/spool
    - name: rm
      command: rm /etc/issue.net
    - name: groupadd
      command: groupadd metrics
    - name: useradd
      command: useradd --system -g metrics -s /bin/false metrics
    - name: conflict
      uri: {url: "http://127.0.0.1:8470/rules", method: POST, body_format: json, body: {name: https}, status_code: 201}
