- hosts: h1
  gather_facts: "{{ 'no' }}"
  vars: {empty: "", off_word: "no"}
  environment: "{{ absent | default({}) }}"
  ignore_errors: true
  tasks:
    - {name: No delegate, debug: , delegate_to: "{{ empty or omit }}"}
    - {name: Omitted delegate, debug: , delegate_to: "{{ omit }}"}
    - {name: Unknown delegate, debug: {msg: "{{ ansible_host }}"}, delegate_to: elsewhere}
    - {name: Delegate with an address, debug: {msg: "{{ ansible_host }}"}, delegate_to: h2, vars: {ansible_host: 127.0.0.1}}
    - {name: Undefined user without become, command: "true", become: false, become_user: "{{ absent }}"}
    - {name: Words for booleans, command: "true", become: "{{ off_word }}", check_mode: "no"}
    - {name: Not a boolean, command: "true", become: perhaps}
    - {name: Empty condition, debug: , when: }
    - {name: Blank condition, debug: , when: ""}
    - {name: Nested conditions, debug: , when: [[true, false]]}
    - {name: Text for changed_when, command: "true", changed_when: "false"}
    - {name: No retries, command: "false", retries: 0, until: false, register: r}
    - debug: {msg: "{{ [r.attempts | default('-'), r.failed] }}"}
    - {name: Skipped until, command: "true", check_mode: true, until: r.rc == 0, register: r, delay: 0, retries: 1}
    - {name: Null arguments, ping: ""}
    - {name: Stray text, ping: hello}
    - {name: Fact named like a keyword, set_fact: {name: x, tags: y, when: z}}
    - {name: Bad fact name, set_fact: {a-b: 1}}
    - {name: Facts from a template, set_fact: "{{ {'p': 1} }}"}
    - {name: Fact as pairs over lines, set_fact: "a=1\nb='{{ 2 }}'\n"}
    - debug: {msg: "{{ [p | default('-'), a, b] }}"}
    - {name: Notify nothing, debug: , changed_when: true, notify: "{{ [] }}"}
    - {name: Notify omitted, debug: , changed_when: true, notify: "{{ omit }}"}
    - {name: Connection by fact, set_fact: {ansible_connection: local}}
    - {name: Environment null, shell: 'echo "[$A]"', environment: {A: null, B: "{{ omit }}"}, register: r}
    - debug: var=r.stdout
    - {name: Environment undefined, command: "true", environment: {A: "{{ absent }}"}}
    - {name: Comment in a script, shell: "# say \"hi\"\necho a=1 \\\n  b", register: r}
    - debug: {msg: "{{ [r.cmd, r.stdout] }}"}
    - {name: Group with a dash, group_by: {key: a-b c}}
    - debug: var=group_names
    - {name: Add with a port, add_host: {name: "new:2222", group: g, x: "{{ '{{' }} 1 }}"}}
    - debug: {msg: "{{ hostvars.new | dict2items | rejectattr('key', 'match', 'ansible_(?!ssh_port)|groups|playbook_dir|inventory_(dir|file)') | items2dict }}"}
