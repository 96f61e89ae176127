- name: Show a vendor's release file
  shell: rm /etc/*-release; echo ID={{ item.id }} >/etc/os-release; printf %s {{ item.text | quote }} >/etc/{{ item.file }}
- setup: {gather_subset: "!all,!min,distribution", filter: [distribution, distribution_file*]}
  register: release
- debug: {var: release.ansible_facts}
