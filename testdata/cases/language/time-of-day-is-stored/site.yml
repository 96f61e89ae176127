- hosts: localhost
  gather_facts: false
  tasks:
    - set_fact: {opens: "{{ ('2020-01-01 09:30:05' | to_datetime).time() }}"}
    - debug: {msg: "{{ [opens, opens.hour, opens | type_debug, opens.strftime('%I%p'), opens < opens.replace(10), 'at ' ~ opens] }}"}
    - command: {argv: [echo, "{{ opens }}"]}
      register: said
    - debug: var=said.stdout
