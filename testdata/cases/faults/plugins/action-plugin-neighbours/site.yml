# Action plugins that extend copy, template and normal, that fail in each way, and that leave state behind.
- hosts: all
  gather_facts: false
  vars: {base: 1, port: "{{ base + 80 }}", peers: [localhost], unused: "{{ never_defined }}"}
  tasks:
    - marked_copy: {content: one, dest: "{{ playbook_dir }}/one", mode: "0644"}
    - counted_copy: {src: templates/app.j2, dest: "{{ playbook_dir }}", mode: "0644"}
    - rebased: {src: app.j2, dest: "{{ playbook_dir }}/two", base: 8000}
    - debug: {msg: "{{ query('file', 'one', 'two', 'app.j2', errors='ignore') }}"}
    - ping:
      register: pinged
    - debug: {msg: "{{ pinged.ping }} {{ pinged.wrapped }}"}
    - probe: {do: "{{ item }}"}
      loop: [count, count]
      when: item == 'count' and ansible_loop.first
      loop_control: {extended: true}
    - probe: {do: count}
      register: counted
    - debug: {msg: "{{ counted.calls }} {{ counted.seen }}"}
    - probe: {do: raise}
      ignore_errors: true
    - probe: {do: skip}
    - probe: {do: lose}
      ignore_unreachable: true
    - probe: {do: sleep}
      timeout: 1
      ignore_errors: true
    - command: {argv: [printf, '\173\173 port }}']}
      register: fetched
      check_mode: false
    - probe: {do: render, text: "{{ fetched.stdout }}"}
      register: rendered
    - debug: {var: rendered.text}
    - probe: {do: judge, that: port == 81}
      register: judged
    - debug: {var: judged.holds}
