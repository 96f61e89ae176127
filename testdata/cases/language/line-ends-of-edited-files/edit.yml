- shell: |
    mkdir {{ n }}; cd {{ n }}
    printf '[s]{{ end }}a = 1{{ end }}b = 2{{ end }}' >ini
    printf '# keys{{ end }}{{ key }} one{{ end }}' >keys
    printf '# hosts{{ end }}one {{ key }}{{ end }}' >hosts
    printf '# settings{{ end }}a.b=1{{ end }}c.d=2{{ end }}' >sysctl
    printf '# mounts{{ end }}/dev/a /a ext4 defaults 0 0{{ end }}/dev/b /b ext4 defaults 0 0{{ end }}' >fstab
  vars: &keys
    key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl
    other: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf
- vars: *keys
  block:
    - {find: {paths: "{{ n }}", contains: "^b = 2$"}, register: by_line}
    - {find: {paths: "{{ n }}", contains: '1\nb', read_whole_file: true}, register: whole}
    - debug: {msg: "{{ by_line.matched }} {{ whole.matched }}"}
    - {community.general.ini_file: {path: "{{ n }}/ini", section: s, option: b, value: "{{ item }}"}, loop: ["2", "3"]}
    - ansible.posix.authorized_key: {user: "{{ lookup('pipe', 'id -un') }}", path: "{{ playbook_dir }}/{{ n }}/keys", manage_dir: false, key: "{{ item }}"}
      loop: ["{{ key }} one", "{{ other }} two"]
    - {known_hosts: {path: "{{ n }}/hosts", name: two, key: "two {{ other }}"}}
    - ansible.posix.sysctl: {sysctl_file: "{{ playbook_dir }}/{{ n }}/sysctl", name: c.d, value: "{{ item }}", reload: false}
      loop: ["2", "3"]
    - ansible.posix.mount: {fstab: "{{ playbook_dir }}/{{ n }}/fstab", path: /b, src: /dev/b, fstype: ext4, opts: "{{ item }}", state: present}
      loop: [defaults, ro]
    - {command: "sed -n l0 ini keys hosts sysctl fstab", args: {chdir: "{{ n }}"}, register: files}
    - debug: {var: files.stdout_lines}
