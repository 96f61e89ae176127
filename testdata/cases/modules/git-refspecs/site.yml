- hosts: all
  gather_facts: false
  tasks:
    - apt: {name: git}
      become: true
    - name: Make a repository with a tag and a change under review
      shell: |
        git init -qb main ~/origin; cd ~/origin
        commit() { echo $1 >version; git add version; git -c user.name=lab -c user.email=lab@example.org commit -qm $1; }
        commit tagged; git tag v1; commit main
        git checkout -q --detach; commit review; git update-ref refs/changes/1 HEAD; git checkout -q main
        printf '#!/bin/sh\necho "$@" >>/tmp/ssh-arguments\nfor last; do :; done\ncd; exec sh -c "$last"\n' >/tmp/ssh; chmod +x /tmp/ssh
    - git: {repo: ~/origin, dest: /tmp/review, refspec: refs/changes/1, version: FETCH_HEAD}
      loop: [clone, update]
    - git: {repo: ~/origin, dest: /tmp/main}
    - name: A slash at the end is no other address
      git: {repo: ~/origin/, dest: /tmp/main}
    - git: {repo: ~/origin, dest: /tmp/main, update: false, version: v1, archive: /tmp/v1.tar}
    - git: {repo: $HOME/origin, dest: /tmp/borrower, reference: ~/origin}
      ignore_errors: true
    - git: {repo: "server:origin", dest: /tmp/by-ssh}
      environment: {GIT_SSH: /tmp/ssh, GIT_SSH_OPTS: -o Compression=yes}
    - shell: cat /tmp/review/version; tar -xOf /tmp/v1.tar version; cat /tmp/borrower/version; tail -1 /tmp/ssh-arguments | grep -o Compression=yes; true
      register: state
    - debug: {var: state.stdout_lines}
