- hosts: all
  gather_facts: false
  tasks:
    - shell: mount -t tmpfs -o noexec,size=1m,mode=1777 none /var/tmp && mount --bind -o noexec /tmp /tmp && ln -s gone /srv/dangling
      become: true
    - script: again.sh
      register: ran
    - copy: {content: "#!/bin/sh\n{{ '#' * 2000000 }}\n", dest: ~/tool, mode: "755", validate: "%s --check"}
      environment: {HOME: /tmp}
      no_log: true
    - copy: {content: text, dest: /srv/dangling, follow: true}
      become: true
    - copy: {content: "[DEFAULT]\nroot = /srv\n[app]\ndata = %(root)s/100%%\n", dest: /tmp/shop.fact, mode: "644"}
    - setup: {fact_path: /tmp, gather_subset: ["!all", "!min", local]}
    - shell: ls /srv/dangling /home/deploy/tool; test -L /srv/dangling || echo replaced
      register: found
    - raw: echo $TERM
      register: term
    - debug: {msg: "{{ [ran.stdout_lines, found.stdout_lines, term.stdout_lines, ansible_local.shop.app] }}"}
