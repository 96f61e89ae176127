- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Offer three versions, and install the oldest
      shell: |
        mkdir -p /srv/debs/tree/DEBIAN
        cd /srv/debs
        for version in 1.0 1.1 2.0; do
          printf 'Package: demo\nVersion: %s\nArchitecture: all\nMaintainer: lab\nDescription: x\n' $version >tree/DEBIAN/control
          dpkg-deb -b tree $version.deb >/dev/null
          dpkg-deb -f $version.deb
          printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' $version.deb $(stat -c %s $version.deb) $(sha256sum <$version.deb | cut -c1-64)
        done >Packages
        echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list.d/demo.list
        apt-get update
        dpkg -i 1.0.deb >/dev/null
    - apt: {name: demo, only_upgrade: true}
    - apt: {name: demo>=1}
    - apt: {name: demo=1.*}
    - apt: {name: demo=1.*}
    - package_facts:
    - debug: {var: "ansible_facts.packages.demo[0].version"}
    - apt: {name: demo, only_upgrade: true, state: latest}
    - apt: {name: demo=1.*}
      ignore_errors: true
    - package_facts:
    - debug: {var: "ansible_facts.packages.demo[0].version"}
