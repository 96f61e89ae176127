# Where no folder allows programs, Python is still discovered in the login user's PATH.
- hosts: all
  gather_facts: false
  become: true
  vars: {ansible_python_interpreter: auto_silent}
  tasks:
    - raw: >-
        mkdir /opt/login && ln -s /usr/bin/python3 /opt/login/python3.12 &&
        for d in /root /home /tmp /var/tmp /dev/shm; do mount --bind $d $d && mount -o remount,bind,noexec $d || exit 1; done
    - raw: sed -i '1i export PATH=/opt/login:$PATH' ~/.bashrc
      become: false
    - setup: {gather_subset: "!all"}
    - debug: {msg: "{{ ansible_facts.python.executable }} {{ ansible_facts.discovered_interpreter_python }}"}
