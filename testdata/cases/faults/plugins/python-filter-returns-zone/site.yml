- hosts: localhost
  gather_facts: false
  vars:
    winter: "{{ '2024-01-02 03:04:05' | to_datetime }}"
    summer: "{{ '2024-07-02 03:04:05 +0000' | to_datetime('%Y-%m-%d %H:%M:%S %z') }}"
    berlin: "{{ winter | in_zone('Europe/Berlin') }}"
  tasks:
    - debug: {msg: "{{ berlin.replace(month=7) }} {{ berlin.strftime('%Z') }} {{ berlin + (summer - berlin) }} {{ berlin < summer }}"}
    - debug: {msg: "{{ summer.astimezone(berlin.tzinfo) }} {{ summer.astimezone(tz='Asia/Tokyo' | zone) }} {{ berlin | to_json }}"}
    - debug: {msg: "{{ [berlin, winter.replace(tzinfo='Asia/Tokyo' | zone)] | map('string') }}"}
