- name: Mounts and names on a host that is not fresh
  hosts: host1
  gather_facts: false
  become: true
  tasks:
    - shell: |
        mkdir /srv/one /srv/two /srv/point; touch /srv/one/1 /srv/two/2 /srv/fstab
        printf '%s\n' 's3fs#bucket /srv/s3 fuse _netdev 0 0' 'tmpfs /srv/kept tmpfs defaults 0 0#why' >/etc/fstab
        echo '/srv/one /srv/point none bind 0 0' >>/etc/fstab; mount /srv/point
        mount --bind /srv/fstab /srv/fstab
        mkdir /srv/three /srv/cache; touch /srv/three/3; mount --bind /srv/three /srv/cache
        hostnamectl set-hostname --static one; hostnamectl set-hostname --pretty 'Nice One'; hostname other
    - name: A bind mount gets another source
      mount: {path: /srv/point, src: /srv/two, fstype: none, opts: bind, state: mounted}
    - name: Or gives way to a file system
      mount: {path: /srv/cache, src: tmpfs, fstype: tmpfs, state: mounted}
    - name: A hash in the source is no comment
      mount: {path: /srv/s3, state: absent}
    - name: One after the last field is
      mount: {path: /srv/kept, src: tmpfs, fstype: tmpfs, state: present}
    - name: An fstab that is a mount point
      mount: {path: /srv/new, src: tmpfs, fstype: tmpfs, state: present, fstab: /srv/fstab}
    - name: Only the running name is wrong, so the pretty one stays
      hostname: {name: one}
    - shell: |
        ls /srv/point; ls /srv/cache; cat /etc/fstab /srv/fstab; hostnamectl --pretty; hostname
        mount --bind /etc/hostname /etc/hostname
      register: seen
    - name: A name's file that is a mount point
      hostname: {name: two, use: alpine}
    - command: cat /etc/hostname
      register: kept
    - debug: {msg: "{{ seen.stdout_lines + kept.stdout_lines }}"}
