- hosts: localhost
  gather_facts: false
  vars: {name: you, nested: "{{ name * 2 }}"}
  tasks:
    - debug: {msg: "{% shout %}hi {{ name }}{% endshout %}"}
    - debug: {msg: "{{ name * 2 }} {{ answer }} @@"}
    - debug: {msg: "{{ [1, nested] }}"}
    - debug: {msg: "{{ lookup('template', 'page.j2') }}"}
    - debug: {msg: "{{ nothing | default('none') }}"}
    - debug: {msg: "{{ nothing }}"}
      ignore_errors: true
    - template: {src: page.j2, dest: "{{ playbook_dir }}/page"}
      when: answer * 2 == 84
    - command: {argv: [echo, "{{ '{' ~ '{ name }' ~ '}' }}"]}
      register: said
    - debug: {msg: "{{ item }}"}
      loop: "{{ [lookup('file', 'page'), said.stdout] }}"
    - debug: var=nested
    - file: {path: "{{ playbook_dir }}/page", mode: "{{ nothing | default(omit) }}"}
    - debug: {msg: never}
      loop: "{{ nothing }}"
      when: nothing is defined
    - debug: {msg: "{{ derived | default('default') }} {{ partial.known }}"}
      vars: {derived: "{{ nothing.at_all }}", partial: {known: "{{ 1 }}", other: "{{ nothing }}"}}
      when: derived is not defined
