- name: apt in its corners
  hosts: host1
  gather_facts: false
  become: true
  ignore_errors: true
  tasks:
    - apt: {update_cache: true, cache_valid_time: 999999999}
    - apt: {name: hello, only_upgrade: true, state: latest}
    - apt: {name: hello=0.1}
    - apt: {name: "hello>=2", policy_rc_d: 101}
    - apt: {name: "tre[e]"}
    - apt: {name: [awk, "cron:amd64"]}
    - apt: {name: []}
    - command: apt-mark auto hello tree
    - apt: {name: hello}
    - apt: {autoremove: true}
      check_mode: true
    - apt: {autoremove: true, purge: true}
    - name: Hold what other cases have stocked newer versions of
      shell: apt list --upgradable 2>/dev/null | grep / | cut -d/ -f1 | xargs -r apt-mark hold
    - apt: {name: "*", state: latest}
    - apt: {upgrade: true}
    - apt: {autoclean: true}
    - apt: {name: hello=9, state: absent}
    - package: {name: "hell*", state: absent}
    - apt: {deb: /tmp/missing.deb}
