- hosts: all
  become: true
  gather_facts: false
  tasks:
    - apt: {name: [zip, unzip], update_cache: true, cache_valid_time: 86400}
    - name: Lay out sources, setgid folders and links
      shell: |
        mkdir -p /srv/source/d/e /srv/etc /srv/tar /srv/zip /srv/plain /srv/copy /srv/links
        cd /srv
        echo a >source/d/e/f
        chmod 750 source/d/e
        tar -czf d.tgz -C source d
        (cd source; zip -qr ../d.zip d)
        chown deploy:www-data tar zip plain copy
        chmod 2775 tar zip plain copy
        printf '[main]\nkey = secret\n' >links/private
        chown alice:adm links/private
        chmod 640 links/private
        ln -s /dev/null links/masked
        for name in ini url copy line; do ln -s private links/$name; done
      args: {creates: /srv/source}

    - name: A copied folder gets the attributes, and not its parent
      copy: {src: /srv/source/d, dest: /srv/etc/, remote_src: true, mode: "0700", owner: alice}
      register: copied
    - debug: {var: copied.dest}

    - name: As a user who is not in the folder's group
      unarchive: {src: /srv/d.tgz, dest: /srv/tar, remote_src: true, creates: /srv/tar/d}
      become: false
    - unarchive: {src: /srv/d.zip, dest: /srv/zip, remote_src: true, creates: /srv/zip/d}
    - unarchive: {src: /srv/d.tgz, dest: /srv/plain, remote_src: true, creates: /srv/plain/d, extra_opts: [--no-same-owner]}
    - copy: {src: /srv/source/, dest: /srv/copy, remote_src: true}

    - name: A link's target keeps its attributes
      lineinfile: {path: /srv/links/line, line: "# note", owner: deploy, mode: "0644"}
    - replace: {path: /srv/links/masked, regexp: a, mode: "0644"}
    - lineinfile: {path: /srv/links/masked, regexp: a, state: absent, mode: "0644"}
    - community.general.ini_file: {path: /srv/links/ini, section: main, option: more, value: "1"}
    - get_url: {url: "file:///srv/source/d/e/f", dest: /srv/links/url, force: true}
    - copy: {content: new, dest: /srv/links/copy}

    - shell: find /dev/null etc tar zip plain copy links -printf '%p %y %m %u:%g\n' | sort
      args: {chdir: /srv}
      changed_when: false
      register: listing
    - debug: {var: listing.stdout_lines}
