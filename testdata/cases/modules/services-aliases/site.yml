- hosts: all
  gather_facts: false
  become: true
  tasks:
  - name: Make units
    shell: |
      cd /etc/systemd/system; printf '[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n' | tee rt.service > off.service
      printf '[Service]\nExecStart=/bin/true\n[Install]\nAlso=off.service\n' > ind.service; ln -sf off.service offalias.service
      systemctl daemon-reload; systemctl enable --runtime rt
  - name: Which count as enabled
    systemd: {name: "{{ item[0] }}", enabled: "{{ item[1] }}"}
    check_mode: true
    loop: "{{ ['rt','ind','offalias'] | product([true,false]) }}"
