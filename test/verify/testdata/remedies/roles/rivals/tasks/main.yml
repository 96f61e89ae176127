- name: Write the whole file
  ansible.builtin.copy: {content: "a=1\n", dest: "{{ top }}/rivals/whole"}
  vars: {says: undo each other on the content}
- name: Add to the whole file
  ansible.builtin.lineinfile: {path: "{{ top }}/rivals/whole", line: b=2}
  vars: {says: undo each other on the content}
- name: Open a folder
  ansible.builtin.file: {path: "{{ top }}/rivals/data", state: directory, mode: "0755"}
  vars: {says: sets the mode of /etc/shop/rivals/data to 0755}
- ansible.builtin.include_tasks: hardening.yml
- name: Put a flag there
  ansible.builtin.copy: {content: "", dest: "{{ top }}/rivals/flag"}
  vars: {says: makes /etc/shop/rivals/flag}
- name: Take the flag away
  ansible.builtin.file: {path: "{{ top }}/rivals/flag", state: absent}
  vars: {says: removes /etc/shop/rivals/flag}
