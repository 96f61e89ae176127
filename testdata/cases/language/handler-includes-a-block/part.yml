- block:
    - {name: h1 fails, fail: , when: inventory_hostname == 'h1'}
  rescue:
    - {name: rescue, debug: }
  always:
    - {name: always, debug: }
- {name: after, debug: }
