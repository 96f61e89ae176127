- hosts: localhost
  gather_facts: false
  vars: {service: first}
  handlers:
    - name: restart {{ service }}
      debug: {var: service}
    - name: reload {{ service }}
      listen: topic
      debug: {var: service}
    - name: only {{ later }}
      listen: topic
      debug: {var: later}
  tasks:
    - {command: "true", notify: [restart first, topic]}
    - set_fact: {service: second, later: now}
    - meta: flush_handlers
    - block:
        - include_role: {name: r}
      rescue:
        - debug: {var: ansible_failed_task.action}
    - {command: printenv ANSIBLE_ASYNC_DIR, async: 10, poll: 1, register: chosen, vars: {ansible_async_dir: "{{ playbook_dir }}/jobs"}, environment: {ANSIBLE_ASYNC_DIR: /nowhere}}
    - {shell: 'echo "${ANSIBLE_ASYNC_DIR-none}"', register: plain}
    - debug: {msg: "{{ chosen.stdout | basename }} {{ plain.stdout }}"}
