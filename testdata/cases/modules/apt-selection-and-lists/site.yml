- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Be like a new image
      shell: |
        mkdir -p /srv/first/tree/DEBIAN; cd /srv/first
        dpkg -L python3-apt | tar -c --no-recursion -T - | tar -xC tree
        printf 'Package: python3-apt\nVersion: 1\nArchitecture: all\nMaintainer: lab\nDescription: x\n' | tee Packages >tree/DEBIAN/control
        dpkg-deb -Znone -b tree it.deb
        printf 'Filename: ./it.deb\nSize: %s\nSHA256: %s\n' $(stat -c %s it.deb) $(sha256sum <it.deb | cut -c1-64) >>Packages
        echo 'deb [trusted=yes] file:/srv/first ./' >>/etc/apt/sources.list
        dpkg --purge python3-apt
        rm -f /var/lib/apt/lists/*_*
    - apt: {name: zip}
      ignore_errors: true
    - name: Offer packages, one version with a low priority
      shell: |
        mkdir -p /srv/debs/later /srv/files
        deb() {
          rm -rf /tmp/tree; mkdir -p /tmp/tree/DEBIAN /tmp/tree/srv; echo $PWD >/tmp/tree/srv/$1.origin
          printf "Package: $1\nVersion: $2\nArchitecture: ${4:-all}\nMaintainer: lab\nDescription: x\n$3" >/tmp/tree/DEBIAN/control
          dpkg-deb -Z${packing:-none} -b /tmp/tree $1_$2.deb >/dev/null
          dpkg-deb -f $1_$2.deb
          printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' $1_$2.deb $(stat -c %s $1_$2.deb) $(sha256sum <$1_$2.deb | cut -c1-64)
        }
        cd /srv/debs
        { deb lab-app 2 'Depends: lab-lib\n'; deb lab-lib 1 'Recommends: lab-extra\n'; deb lab-extra 1; deb lab-same 1; deb lab-ported 1.0; } >Packages
        cd later; deb lab-ported 1.1 >Packages
        printf 'NotAutomatic: yes\nDate: Mon, 01 Jan 2024 00:00:00 UTC\nSHA256:\n %s %s Packages\n' $(sha256sum <Packages | cut -c1-64) $(stat -c %s Packages) >Release
        cd /srv/files; packing=gzip
        deb lab-app 1; deb lab-same 1; deb lab-one 1 'Depends: lab-two\n'; deb lab-two 1; deb lab-three 1; deb lab-four 1; deb lab-foreign 1 '' i386
        deb lab-rival 1 'Conflicts: lab-same\n'; deb lab-heir 1 'Conflicts: lab-three\nReplaces: lab-three\n'; deb lab-needy 1 'Depends: lab-none\n'
        printf 'deb [trusted=yes] file:/srv/debs%s ./\n' '' /later >/etc/apt/sources.list
        dpkg --add-architecture i386
        apt-get update
        dpkg -i lab-app_1.deb lab-foreign_1.deb
    - name: A lone star means something only with latest
      apt: {name: "*", state: "{{ item }}"}
      check_mode: true
      loop: [present, absent]
      ignore_errors: true
    - name: A wildcard leaves other architectures alone
      apt: {name: "lab-[fs]*", state: absent}
      ignore_errors: true
    - apt: {upgrade: dist, install_recommends: false}
    - apt: {name: lab-ported=1.*}
    - name: A file wins over the same version in a repository
      apt: {deb: /srv/files/lab-same_1.deb}
    - apt: {deb: "/srv/files/lab-three_1.deb,/srv/files/lab-four_1.deb"}
      ignore_errors: true
    - apt: {deb: /srv/files/lab-rival_1.deb}
      ignore_errors: true
    - apt: {deb: /srv/files/lab-heir_1.deb}
      ignore_errors: true
    - command: apt-mark auto lab-heir
    - apt: {deb: /srv/files/lab-two_1.deb, autoremove: true}
    - name: A source that does not answer
      apt_repository: {repo: "deb http://127.0.0.1:9/debian stable main", update_cache_retries: 1, update_cache_retry_max_delay: 0}
      ignore_errors: true
    - name: A mode holds for a list that is added to
      apt_repository: {repo: "deb file:/srv/{{ item[0] }} ./", filename: more, mode: "{{ item[1] }}", update_cache: false}
      loop: [[a, "0644"], [b, "0600"]]
    - apt: {deb: /srv/files/lab-needy_1.deb, force: true}
      ignore_errors: true
    - shell: dpkg-query -W 'lab-*' | awk 'NF == 2'; cat /srv/lab-same.origin; stat -c '%n %a' /etc/apt/sources.list.d/*
      register: state
    - debug: {var: state.stdout_lines}
