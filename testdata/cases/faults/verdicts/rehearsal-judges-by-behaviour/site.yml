- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Probe
      ansible.builtin.shell: "{{ item }} 2>/dev/null || true"
      loop:
        - ss -ltn
        - cat /proc/net/tcp
        - ps -e
        - cat /run/crond.pid
        - systemctl list-units --state=running
        - python3 -c "import socket; socket.create_connection(('127.0.0.1', 22))"
        - cat /etc/hostname
      register: probes
      changed_when: false
    - name: Act on the answer
      ansible.builtin.debug: {msg: "{{ item }}"}
      when: probes.results[item].stdout != ""
      loop: [0, 1, 2, 3, 4, 5, 6]
    - name: Set a limit of the network
      ansible.builtin.shell: echo 65 >/proc/sys/net/ipv4/ip_default_ttl
    - name: Fail in the words of a network
      ansible.builtin.shell: "echo 'Network is unreachable' >&2; false"
