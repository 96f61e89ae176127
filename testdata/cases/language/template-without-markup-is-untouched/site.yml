- hosts: localhost
  gather_facts: false
  tasks:
    - copy: {dest: "{{ playbook_dir }}/{{ item.name }}.j2", content: "{{ item.text }}"}
      loop:
        - {name: crlf, text: "a\r\nb\r\n\r\n"}
        - {name: lf, text: "a\nb\n"}
        - {name: inert, text: !unsafe "{{ a }}\r\n"}
        - {name: marked, text: !unsafe "a\r\n{{ 1 }}\r\n"}
        - {name: header, text: !unsafe "#jinja2: newline_sequence:'\\r\\n'\na\n{{ 1 }}\n"}
      loop_control: {label: "{{ item.name }}"}
    - template: {src: crlf.j2, dest: "{{ playbook_dir }}/crlf"}
    - template: {src: lf.j2, dest: "{{ playbook_dir }}/lf", newline_sequence: "\r\n"}
    - template: {src: inert.j2, dest: "{{ playbook_dir }}/inert", variable_start_string: "[[", variable_end_string: "]]"}
    - template: {src: marked.j2, dest: "{{ playbook_dir }}/marked"}
    - template: {src: header.j2, dest: "{{ playbook_dir }}/header"}
    - debug: {msg: "{{ query('file', 'crlf', 'lf', 'inert', 'marked', 'header', rstrip=false) + query('template', 'crlf.j2', 'header.j2') }}"}
