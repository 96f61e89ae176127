# A home that tasks have worked in can be unmounted, a task that cannot stay in the login's home works in a
# folder of its own, and what a start-up file reads holds for the next task.
- hosts: all
  gather_facts: false
  tasks:
    - name: An account whose home is a volume
      become: true
      shell: useradd -m app && mount -t tmpfs -o uid=app,mode=700 none ~app && chmod 711 ~deploy
    - name: Work as it
      become: true
      become_user: app
      block:
        - shell: touch left; pwd | sed 's/moduletmp-.*//'
          register: where
        - debug: {var: where.stdout}
        - shell: test ! -e left
        - getent: {database: passwd, key: app}
    - name: Unmount it
      become: true
      command: umount /home/app
    - name: Work as it once more
      become: true
      become_user: app
      command: id -un
    - name: Remove it without the agent
      become: true
      raw: userdel app
    - lineinfile: {path: ~/.bashrc, line: '[ -f "$HOME/.tool" ] && . "$HOME/.tool"', insertbefore: BOF}
    - name: Each item sees what the last has set
      shell: echo "${TOOL:-none}"; echo export TOOL={{ item }} >~/.tool
      loop: [a, b, c]
      register: seen
    - debug: {msg: "{{ seen.results | map(attribute='stdout') }}"}
    - name: Lose the right to sudo
      become: true
      file: {path: /etc/sudoers.d/deploy, state: absent}
    - {command: id -un, become: true, ignore_errors: true}
