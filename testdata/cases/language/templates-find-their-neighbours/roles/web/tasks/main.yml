- template: {src: "{{ item }}", dest: "{{ playbook_dir }}/{{ item | basename }}"}
  loop: [nginx/all.j2, top.j2]
- debug: {msg: "{{ lookup('file', playbook_dir ~ '/all.j2', playbook_dir ~ '/top.j2') }} {{ lookup('template', 'nginx/site.j2') }} {{ query('fileglob', '*.inc') }}"}
