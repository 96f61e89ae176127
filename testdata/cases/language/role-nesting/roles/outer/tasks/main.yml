- vars: {blocked: block}
  block:
    - include_role: {name: inner}
    - import_role: {name: inner}
    - include_role: {name: inner}
      vars: {given: by the include}
- debug: {msg: "{{ [shared, inner_var, role_name] }}"}
