- name: "t10"
  until: "inventory_hostname == 'h2'"
  delay: 0
  action: "debug msg=\"{{ r.changed | default('-') }} {{ r.failed | default('-') }} {{ r.skipped | default('-') }} {{ r.attempts | default('-') }}\""
- meta: "clear_host_errors"
