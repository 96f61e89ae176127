- name: "t5"
  action: "debug msg=\"{{ role_name | default('-') }} {{ ansible_role_names | sort | join('+') }} {{ vb | default('-') }}\""
