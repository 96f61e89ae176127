- include_tasks: sub/near.yml
- include_tasks: tasks/far.yml
- include_vars: "{{ lookup('first_found', {'files': ['main.yml'], 'paths': ['vars']}) }}"
- include_tasks: "{{ item }}"
  with_first_found: [absent.yml, far.yml]
  loop_control: {label: x}
