# What a file recommends is left out. What its dependencies recommend is not.
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - shell: |
        set -e
        deb() {
          mkdir -p /tmp/$1/DEBIAN
          printf "Package: $1\nVersion: 1\nArchitecture: all\nMaintainer: lab\nDescription: demo\n$2" | tee /tmp/$1/DEBIAN/control
          dpkg-deb -b /tmp/$1 $1.deb >/dev/null
          printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' $1.deb $(stat -c %s $1.deb) $(sha256sum <$1.deb | cut -c1-64)
        }
        mkdir /srv/debs; cd /srv/debs
        { deb lab-lib 'Recommends: lab-extra\n'; deb lab-extra; deb lab-manual; deb lab-small 'Recommends: lab-spare\n'; deb lab-spare; } >Packages
        deb lab-app 'Depends: lab-lib\nRecommends: lab-manual\n'
        deb lab-alone 'Recommends: lab-manual\n'
        deb lab-lean 'Depends: lab-small\nRecommends: lab-manual\n'
        echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list
        echo 'APT::Install-Recommends "true";' >/etc/apt/apt.conf.d/zz-recommends
        apt-get update
      args: {creates: /srv/debs}
    - {apt: {deb: /srv/debs/lab-app.deb}, check_mode: true}
    - apt: {deb: /srv/debs/lab-app.deb}
    - apt: {deb: /srv/debs/lab-alone.deb}
    - apt: {deb: /srv/debs/lab-lean.deb, install_recommends: false}
    - {shell: "apt-mark showmanual | grep ^lab-; echo; apt-mark showauto | grep ^lab-", register: installed, changed_when: false}
    - debug: {var: installed.stdout_lines}
