# A method that reads the members of its argument stops at the first undefined one, and its result is undefined.
- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars: {route: {}, m: {a: 1, b: "{{ route.x }}", c: 3}, l: [1, "{{ route.x }}", 3]}
  tasks:
    - debug: {msg: "{% set d = {} %}{% set _ = d.update({'a':1,'b':nope,'c':3}) %}{{ d.keys()|list }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = {} %}{% set _ = d.update(m) %}{{ d.keys()|list }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = {} %}{% set _ = d.update(a=1,b=nope) %}{{ d.keys()|list }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = {} %}{% set _ = d.update([['a',1],['b',nope],['c',1]]) %}{{ d.keys()|list }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = {} %}{% set _ = d.update({'a':{'x':nope}}) %}{{ d.keys()|list }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = [] %}{% set _ = d.extend([1,nope,3]) %}{{ d|length }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = [] %}{% set _ = d.extend(l) %}{{ d|length }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = [] %}{% set _ = d.append(nope) %}{{ d|length }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = dict({'a':1,'b':nope}) %}{{ d is defined }}"}
    - debug: {msg: "{% set d = dict(m) %}{{ d is defined }}"}
    - debug: {msg: "{% set d = m.copy() %}{{ d is defined }}"}
    - debug: {msg: "{% set d = namespace({'a':nope}) %}{{ d is defined }}"}
    - debug: {msg: "{% set d = m.copy() %}{% set _ = d.update({'a':1,'b':nope,'z':3}) %}{{ d.keys()|list }} {{ _ is defined }}"}
    - debug: {msg: "{% set d = l.copy() %}{% set _ = d.extend([1,nope,3]) %}{{ d|length }} {{ _ is defined }}"}
