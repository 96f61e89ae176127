- hosts: localhost
  gather_facts: false
  vars: {token: old, n: 1}
  tasks:
    - include_tasks:
        file: more.yml
        apply:
          environment: {TOKEN: "{{ token }}"}
          vars: {before: "{{ token }}", n: "{{ n + 1 }}", maybe: "{{ omit }}"}
          when: n == 2
          ignore_errors: "{{ omit }}"
    - include_tasks: {file: again.yml, apply: {vars: {before: "{{ token }} {{ item }}"}}}
      loop: [a]
