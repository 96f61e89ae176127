- hosts: host1
  gather_facts: false
  become: true
  tasks:
    - name: Offer packages, and files of the same version and size
      shell: |
        mkdir -p /srv/repo /srv/file
        deb() {
          rm -rf /tmp/tree; mkdir -p /tmp/tree/DEBIAN /tmp/tree/srv; echo $PWD >/tmp/tree/srv/$1.origin
          printf "Package: $1\nVersion: $2\nArchitecture: all\nMaintainer: lab\nDescription: x\n$3" >/tmp/tree/DEBIAN/control
          dpkg-deb -Znone -b /tmp/tree $1_$2.deb >/dev/null
          dpkg-deb -f $1_$2.deb
          printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' $1_$2.deb $(stat -c %s $1_$2.deb) $(sha256sum <$1_$2.deb | cut -c1-64)
        }
        cd /srv/repo
        { deb lab-alone 1; deb lab-app 1 'Depends: lab-lib\n'; deb lab-lib 1; } >Packages
        cd /srv/file
        deb lab-alone 1; deb lab-app 1 'Depends: lab-lib\n'
        echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
        apt-get update
    - apt: {deb: /srv/file/lab-app_1.deb}
      check_mode: true
    - name: The file wins over its twin
      apt: {deb: "/srv/file/{{ item }}_1.deb"}
      loop: [lab-alone, lab-app, lab-app]
    - shell: cat /srv/lab-*.origin
      register: origins
    - debug: {var: origins.stdout_lines}
