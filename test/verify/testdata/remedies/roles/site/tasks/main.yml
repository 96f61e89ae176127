- name: Make the site's folder
  ansible.builtin.command: mkdir {{ top }}/{{ site_name }}
  vars: {says: looks before it acts, mends: true}
- name: Make the site's key
  ansible.builtin.shell: date +%N >{{ top }}/varying/{{ site_name }}.key
  vars: {says: is missing, mends: true}
- name: Name the default site
  ansible.builtin.copy: {content: "{{ site_name }}\n", dest: "{{ top }}/default"}
  vars: {says: another use of this task}
