- name: Show another release
  shell: |
    rm -f /etc/os-release /usr/bin/lsb_release
    printf '%s\n' {{ item.release | map('quote') | join(' ') }} >/etc/os-release
    echo {{ item.point }} >/etc/debian_version
    {% if 'lsb' in item %}
    printf '#!/bin/sh\necho "Release: {{ item.lsb }}"\n' >/usr/bin/lsb_release; chmod +x /usr/bin/lsb_release
    {% endif %}
- setup: {gather_subset: min, filter: [distribution, distribution*version, os_family]}
  register: release
- debug: {var: release.ansible_facts}
