- hosts: all
  gather_facts: false
  become: true
  tasks:
    - apt: {name: git}
    - name: Make repositories, one with a submodule
      shell: |
        set -e
        git config --system user.name lab; git config --system user.email lab@example.org
        git config --system protocol.file.allow always
        commit() { echo $2 >$1; git add $1; git commit -qm $2; }
        git init -qb master /srv/library; cd /srv/library; commit file one; git clone -q . /srv/mirror
        git init -qb main /srv/origin; cd /srv/origin; commit file one; git checkout -qb side; commit settings theirs; git checkout -q main
        git clone -q /srv/origin /srv/super; cd /srv/super; git submodule -q add /srv/library library; git commit -qm library

    - git: {repo: /srv/super, dest: /srv/pinned}
    - git: {repo: /srv/super, dest: /srv/tracking, track_submodules: true}
    - shell: for d in pinned tracking; do cd /srv/$d/library; git remote set-url origin /srv/mirror; echo edited >file; done
    - name: A submodule that need not move keeps its edits and its address
      git: {repo: /srv/super, dest: "/srv/{{ item }}", force: true, track_submodules: "{{ item == 'tracking' }}"}
      loop: [pinned, tracking, pinned, tracking]
    - shell: for d in pinned tracking; do cd /srv/$d/library; cat file; git remote get-url origin; done
      register: kept
    - shell: |
        cd /srv/library; echo two >file; git commit -qam two; git -C /srv/mirror pull -q
        cd /srv/super; git -C library pull -q; git branch old; git commit -qam two
    - name: One that moves loses them
      git: {repo: /srv/super, dest: /srv/pinned, force: true}
      loop: [first, again]
    - git: {repo: /srv/super, dest: /srv/tracking, version: old, force: true, track_submodules: true}
    - command: cat /srv/pinned/library/file /srv/tracking/library/file
      register: moved

    - git: {repo: /srv/origin, dest: /srv/plain}
    - shell: echo mine >/srv/plain/settings
    - name: A new branch does not overwrite an untracked file
      git: {repo: /srv/origin, dest: /srv/plain, version: side}
      ignore_errors: true
    - command: git -C /srv/plain checkout -qb local
    - name: HEAD cannot be brought up to date on a branch that the remote lacks
      git: {repo: /srv/origin, dest: /srv/plain}
      ignore_errors: true

    - shell: git clone -q /srv/library /srv/outer; mkdir -p /srv/outer/inner/.git; echo edited >/srv/outer/file
    - name: The repository around dest is not taken for its own
      git: {repo: /srv/origin, dest: /srv/outer/inner, force: true}
      ignore_errors: true

    - name: Variables are expanded, and the archive is made under umask
      git: {repo: "file:///srv/$NAME", dest: /srv/packed, archive: /srv/private.tar, umask: "077"}
      environment: {NAME: origin}
    - git: {repo: /srv/origin, dest: /srv/packed, archive: /srv/private.tar, umask: "077"}
    - git: {repo: /srv/origin, dest: /srv/packed, archive: relative.tar}
    - git: {repo: /srv/origin, dest: /srv/bare, bare: true, single_branch: true, version: main}
      loop: [first, again]

    - shell: |
        printf '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n' >/usr/local/bin/ssh; chmod +x /usr/local/bin/ssh
        git config --system core.sshCommand false
    - name: core.sshCommand has no say
      git: {repo: "server:/srv/origin", dest: /srv/by-ssh}

    - shell: |
        cat /srv/plain/settings /srv/outer/file; git -C /srv/outer remote get-url origin
        stat -c '%a %n' /srv/private.tar /srv/packed/relative.tar; git -C /srv/bare branch
      register: rest
    - debug:
        msg: "{{ [kept, moved, rest] | map(attribute='stdout_lines') }}"
