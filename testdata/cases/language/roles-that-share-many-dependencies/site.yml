# The first use is skipped, so the second, which comes after hundreds of uses, has to run them all.
- hosts: localhost
  gather_facts: false
  roles:
    - {role: r12, tags: [never]}
    - {role: r11, vars: {from_parent: second}}
    - r12
