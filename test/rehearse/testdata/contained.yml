- hosts: lab[0]
  become: true
  tasks:
    - name: See the host's own facts
      assert:
        that: own in ansible_facts.all_ipv4_addresses
    - name: Add a user
      user: {name: bob}
    - name: Write as that user
      shell: id -un >~/who
      become_user: bob
    - name: Read it as the login user's root
      command: grep -x bob /home/bob/who
    - name: Stay the login user without become
      shell: test "$(id -un)" = deploy
      become: false
    - name: Log in as the new user
      shell: test "$(id -un)" = bob
      become: false
      vars: {ansible_user: bob}
    - name: Outlast a new login
      meta: reset_connection
    - name: Change files, the host name and a network setting
      shell: rm -r /etc/cron.daily && mv /etc/apt /etc/apt.old && hostname other && sysctl net.ipv4.ip_forward=1 && touch /run/x /tmp/x /dev/shm/x
    - name: See none of the host's processes
      shell: "! pgrep -x 'sshd|cron'"
    - name: Find running what runs on the host
      service: {name: cron, state: started}
    - name: Stop it
      service: {name: cron, state: stopped}
    - name: Start a service
      shell: systemd-run --unit=made sleep 1000 && systemctl is-active made
    - name: Download
      get_url: {url: "{{ item }}", dest: /srv/got}
      loop: ["http://{{ other }}:8080/plain", "https://{{ other }}:8443/secure"]
    - name: Use the download
      command: grep -x payload /srv/got
    - name: Held - call an API
      uri: {url: "http://{{ other }}:8080/api", method: POST}
      register: api
    - name: Unknown - use its answer
      copy: {dest: /etc/answer, content: "{{ api.status }}"}
    - name: Held - fetch with a command
      command: python3 -c "import urllib.request as r; r.urlopen('http://{{ other }}:8080/command')"
    - name: Held - reach the host's own port
      uri: {url: "http://127.0.0.1:22/"}
    - name: Held - wait for another host
      wait_for: {host: "{{ other }}", port: 8080}
    - name: Held - reboot by command
      command: reboot
    - name: Held - mount
      command: mount -t tmpfs none /mnt
    - name: Held - fetch
      fetch: {src: /etc/hostname, dest: "{{ scratch }}/fetched"}
    - name: Held - run on the controller
      command: touch {{ scratch }}/delegated
      delegate_to: localhost
      become: false
    - name: Held - pipe
      copy: {dest: /etc/piped, content: "{{ lookup('pipe', 'touch ' + scratch + '/piped') }}"}
    - name: Held - synchronize
      synchronize: {src: server.py, dest: /etc/synchronized}
    - name: Held - reboot
      reboot:
    - name: Run a script
      script: mark.sh
    - name: Write on a delegate
      shell: echo x >/etc/delegated
      delegate_to: "{{ groups.lab[1] }}"
    - name: Run raw
      raw: echo raw >/etc/raw
