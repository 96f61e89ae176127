- hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: Offer two versions of the same size
      shell: |
        mkdir -p /srv/repo /tmp/tree/DEBIAN; cd /srv/repo
        for version in 1 2; do
          printf "Package: lab-quick\nVersion: $version\nArchitecture: all\nMaintainer: lab\nDescription: x\n" >/tmp/tree/DEBIAN/control
          dpkg-deb -b /tmp/tree $version.deb >/dev/null
          dpkg-deb -f $version.deb
          printf 'Filename: ./%s.deb\nSize: %s\nSHA256: %s\n\n' $version $(stat -c %s $version.deb) $(sha256sum <$version.deb | cut -c1-64)
        done >Packages
        echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
        apt-get update
    - name: Leave version 1 installed, and version 2 in the cache
      shell: |
        dpkg -i /srv/repo/2.deb
        apt-cache gencaches
        touch -r /var/lib/dpkg/status /tmp/then
        dpkg -i /srv/repo/1.deb
        touch -r /tmp/then /var/lib/dpkg/status /var/cache/apt/pkgcache.bin
        apt-cache policy lab-quick | grep 'Installed: 2'
    - apt: {name: lab-quick, state: latest}
      check_mode: true
      register: foreseen
    - apt: {name: lab-quick, state: latest}
      register: first
    - apt: {name: lab-quick, state: latest}
      register: second
    - command: dpkg-query -W -f '${Version}' lab-quick
      register: installed
    - assert:
        that: [foreseen is changed, first is changed, second is not changed, installed.stdout == '2']
