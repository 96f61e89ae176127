# A named tuple is a tuple with fields, properties and methods.
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - debug: {msg: "{{ (1 | point).x }} {{ (1 | point)['y'] }} {{ (1 | point)[-2] }} {{ (1 | point).z | default('none') }}"}
    - debug: {msg: "{{ ('http://a.example:81/p' | url).port }} {{ ('http://a.example/p' | url).geturl() }}"}
    - debug: {msg: "{{ [1, 3] | map('point') | map(attribute='x') | list }} {{ 4 | point | x_of }}"}
    - debug: {msg: "{% set x, y = 1 | point %}{{ x }} {{ 1 | point | length }} {{ 1 | point | join('-') }} {{ 1 | point == (1, [2]) }} {{ (1 | point)[1:] }}"}
    - debug: {msg: "{{ 1 | point | string }}"}
    - debug: {msg: "{{ 1 | point | type_debug }} {{ 1 | point is sequence }}"}
    - debug: {msg: "at {{ 1 | point }}"}
    - debug: {msg: "{{ 'at ' ~ (1 | point) }}"}
    - debug: {msg: "{{ 1 | point | to_json }}"}
    - debug: {msg: "{{ 1 | point }}"}
