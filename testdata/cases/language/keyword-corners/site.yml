- name: Keywords that come out empty or undefined
  hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars:
    nothing: null
  tasks:
    - name: A delegate that is null
      debug: {msg: ran}
      delegate_to: "{{ nothing }}"
    - name: A delegate that is an empty list
      debug: {msg: ran}
      delegate_to: "{{ [] }}"
    - name: A delegate that is omitted
      debug: {msg: ran}
      delegate_to: "{{ nothing | default(omit, true) }}"
    - name: A delegate written as empty
      debug: {msg: ran}
      delegate_to: ""
    - name: A skipped loop over what is undefined
      debug: {msg: ran}
      loop: "{{ absent | dict2items }}"
      when: absent is defined
    - name: A skipped loop whose filter fails
      debug: {msg: ran}
      loop: "{{ nothing | dict2items }}"
      when: nothing is mapping
    - name: A skipped loop that finds no file
      debug: {msg: ran}
      with_first_found: [absent.yml]
      when: false
    - name: A bare dash among conditions
      debug: {msg: ran}
      when:
        - true
        -
    - name: An environment that needs facts
      shell: echo "[$A] [$B] [$C]"
      environment:
        - {A: 1}
        - {B: "{{ ansible_env.HOME }}", C: 3}
      register: shown
    - debug: {var: shown.stdout}
    - name: The same through ansible_facts
      command: "true"
      environment: {B: "{{ ansible_facts.env.HOME }}"}
