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
