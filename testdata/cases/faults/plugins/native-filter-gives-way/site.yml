- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ 'a' | hash('md5-sha1') }}"}
    - debug: {msg: "{{ 'a' | hash('none') }}"}
      ignore_errors: true
    - debug: {msg: "{{ {'a': [1]} | to_json(profile='legacy') }}"}
    - debug: {msg: "{{ {'a': [1]} | to_nice_json(profile='inventory_legacy') }}"}
    - debug: {msg: "{{ '\"a\tb\"' | from_json(strict=false) }}"}
    - debug: {msg: "{{ lookup('config', 'rstrip', plugin_type='lookup', plugin_name='file') }}"}
    - debug: {msg: "{{ lookup('config', 'port', 'nothing', plugin_type='connection', plugin_name='ssh', on_missing='skip') }}"}
    - debug: {msg: "{{ lookup('url', 'data:,hello') }}"}
    - copy: {content: "café\n", dest: "{{ playbook_dir }}/menu"}
    - replace: {path: "{{ playbook_dir }}/menu", regexp: '\N{LATIN SMALL LETTER E WITH ACUTE}', replace: e}
    - lineinfile: {path: "{{ playbook_dir }}/menu", regexp: '^\N{LATIN SMALL LETTER C}', line: tea}
    - find: {paths: "{{ playbook_dir }}", patterns: '\N{LATIN SMALL LETTER M}enu', use_regex: true, contains: '\N{LATIN SMALL LETTER T}ea'}
      register: found
    - debug: {msg: "{{ lookup('file', 'menu') }} {{ found.matched }}"}
