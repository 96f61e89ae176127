- hosts: all
  tasks:
    - user: {name: bob}
    - copy: {dest: /home/bob/machine, content: "{{ ansible_facts.machine }}\n", owner: bob}
    - command: touch /srv/done
      args: {creates: /srv/done}
    - service: {name: cron, state: stopped}
