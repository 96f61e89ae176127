- hosts: all
  gather_facts: false
  become: true
  tasks:
    - apt: {name: python3-debian}
    - shell: mkdir -p /etc/apt/keyrings; chmod 700 /etc/apt/keyrings; echo key >/srv/key
    - deb822_repository:
        name: "{{ item.name }}"
        uris: "{{ item.uris | default('http://127.0.0.1/debian') }}"
        suites: "{{ item.suites | default('stable') }}"
        signed_by: "{{ item.key | default(omit) }}"
      loop: "{{ sources + sources }}"
      vars:
        sources:
          - {name: one-slash, key: "file:/srv/key"}
          - {name: folded, key: "/srv/key\n", uris: "http://127.0.0.1/debian\n"}
          - {name: spaced, suites: "stable "}
