- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Make services that have a unit and an init script
      shell: |
        for name in one two; do
          printf '[Service]\nExecStart=/bin/sleep 999\n[Install]\nWantedBy=multi-user.target\n' >/lib/systemd/system/$name.service
          printf '#!/bin/sh\n### BEGIN INIT INFO\n# Provides: %s\n# Default-Start: 2\n# Default-Stop: 0\n### END INIT INFO\n' $name >/etc/init.d/$name
          chmod +x /etc/init.d/$name
          update-rc.d $name defaults
          systemctl enable $name
        done
        systemctl mask two
    - systemd_service: {name: one, masked: true, enabled: false}
    - systemd_service: {name: one, masked: true, enabled: false}
    - service: {name: two, enabled: true}
      ignore_errors: true
    - shell: ls /etc/rc2.d /etc/systemd/system/multi-user.target.wants | grep 'one\|two'
      register: links
    - debug: {var: links.stdout_lines}
    - name: Stand in for Red Hat's chkconfig
      copy:
        dest: /usr/sbin/chkconfig
        mode: "0755"
        content: |
          #!/bin/sh
          printf '%s\t0:off\t1:off\t2:on\t3:%s\t4:on\t5:on\t6:off\n' cron on one off
    - service_facts:
    - debug: {msg: "{{ ansible_facts.services.values() | selectattr('source', '==', 'sysv') }}"}
