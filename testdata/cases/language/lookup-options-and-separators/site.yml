- hosts: localhost
  gather_facts: false
  tasks:
    - name: An empty path stands for the usual places
      debug: {msg: "{{ lookup('file', lookup('first_found', {'files': ['top.txt'], 'paths': ['', 'other']})) }}"}
    - name: The template lookup has fewer options than the module
      debug:
        msg:
          - "{{ lookup('template', 'blocks.j2', lstrip_blocks=true) }}"
          - "{{ lookup('template', 'blocks.j2', block_start_string='[%', block_end_string='%]') }}"
    - name: Only line ends divide lines
      debug: {msg: "{{ query('lines', command) }}"}
      vars:
        command: printf 'a\fb\rc\r\n\nd'
