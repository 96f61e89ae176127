- include_tasks: install.yml
- import_tasks: install.yml
- copy: {src: far.txt, dest: "{{ playbook_dir }}/copied"}
- include_vars: {dir: vars/common}
- debug: {msg: "{{ lookup('file', 'both.txt', playbook_dir ~ '/copied') }} {{ shared }}"}
- copy: {src: "{{ item.src }}", dest: "{{ playbook_dir }}/out/{{ item.to }}"}
  loop: [{src: ., to: a}, {src: d/., to: b}, {src: "{{ role_path }}/files/d/.", to: c}]
  loop_control: {label: "{{ item.to }}"}
- command: find out -type f chdir={{ playbook_dir }}
  register: found
- debug: {msg: "{{ found.stdout_lines | map('normpath') | sort }}"}
