plugin: constructed
compose:
  n: n + 1
  m: n * 2
  c: "'x'"
  d: c | default('none')
  e: "'www.{{ dom }}'"
  f: "{{ dom }}"
groups:
  grown: n == 6
keyed_groups: [{key: c, prefix: is}]
