- hosts: all
  gather_facts: false
  become: true
  tasks:
    - file: {path: /opt/fake, state: directory}
    - copy: {dest: /opt/fake/shutdown, content: "#!/bin/sh\necho \"$*\" >/run/boot\n", mode: "755"}
    - copy: {dest: /usr/local/bin/uname, content: "#!/bin/sh\n[ \"$*\" = -s ] && echo FreeBSD || /bin/uname \"$@\"\n", mode: "755"}
    - reboot: {search_paths: /opt/fake, boot_time_command: "cat /run/boot 2>/dev/null || echo first", reboot_timeout: 20, msg: soon}
      register: result
    - command: cat /run/boot
      register: arguments
    - debug: {msg: "{{ [result.rebooted, arguments.stdout] }}"}
