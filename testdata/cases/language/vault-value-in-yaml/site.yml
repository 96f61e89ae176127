# The text of a vault value is written encrypted for as long as it is passed on as it is.
- hosts: localhost
  gather_facts: false
  vars:
    s: !vault |
              $ANSIBLE_VAULT;1.1;AES256
              30323466353137663832343866336463383030613330336530343866346330353739386366393130
              3138633835656462663131666431373234616366383161320a383239393735613733303031326161
              36303739306534376332663739656636333261633737393932666164356431326235646534393264
              6434306634636331310a643430353432343363333466616139376562343063626536343431396165
              3736
    one: !vault |
              $ANSIBLE_VAULT;1.1;AES256
              63303365643163646233643662376462613233393663313762356439343534383963316561306163
              3064363434363933346135613835343835383936636461320a643835353935343430343531353734
              33613838313266663339386562363262656533666131386530343838316535346139633937363939
              3738343433353266310a616133386562356636653033643133666461306634396636336562313931
              6335
    d: {user: admin, pass: "{{ s }}", joined: "x{{ s }}"}
    padded: "{{ s }}{{ '' }}"
  tasks:
    - set_fact: {fact: "{{ s }}", facts: "{{ d }}"}
    - debug:
        msg: ["{{ d | to_yaml }}", "{{ facts | to_nice_yaml }}", "{{ s | to_yaml }}", "{{ {s: [s]} | to_yaml }}", "{{ d | to_json }}"]
    - debug:
        msg:
          - "s: {{ '!vault' in (s) | to_yaml }} {{ (s) is vault_encrypted }}"
          - "d.user: {{ '!vault' in (d.user) | to_yaml }} {{ (d.user) is vault_encrypted }}"
          - "d.pass: {{ '!vault' in (d.pass) | to_yaml }} {{ (d.pass) is vault_encrypted }}"
          - "d.joined: {{ '!vault' in (d.joined) | to_yaml }} {{ (d.joined) is vault_encrypted }}"
          - "s | string: {{ '!vault' in (s | string) | to_yaml }} {{ (s | string) is vault_encrypted }}"
          - "s | trim: {{ '!vault' in (s | trim) | to_yaml }} {{ (s | trim) is vault_encrypted }}"
          - "s | lower: {{ '!vault' in (s | lower) | to_yaml }} {{ (s | lower) is vault_encrypted }}"
          - "s ~ '': {{ '!vault' in (s ~ '') | to_yaml }} {{ (s ~ '') is vault_encrypted }}"
          - "'' ~ s: {{ '!vault' in ('' ~ s) | to_yaml }} {{ ('' ~ s) is vault_encrypted }}"
          - "s + '': {{ '!vault' in (s + '') | to_yaml }} {{ (s + '') is vault_encrypted }}"
          - "s * 1: {{ '!vault' in (s * 1) | to_yaml }} {{ (s * 1) is vault_encrypted }}"
          - "s[:]: {{ '!vault' in (s[:]) | to_yaml }} {{ (s[:]) is vault_encrypted }}"
          - "s.strip(): {{ '!vault' in (s.strip()) | to_yaml }} {{ (s.strip()) is vault_encrypted }}"
          - "s.split(',')[0]: {{ '!vault' in (s.split(',')[0]) | to_yaml }} {{ (s.split(',')[0]) is vault_encrypted }}"
          - "s | split(',') | first: {{ '!vault' in (s | split(',') | first) | to_yaml }} {{ (s | split(',') | first) is vault_encrypted }}"
          - "[s] | join: {{ '!vault' in ([s] | join) | to_yaml }} {{ ([s] | join) is vault_encrypted }}"
          - "''.join([s]): {{ '!vault' in (''.join([s])) | to_yaml }} {{ (''.join([s])) is vault_encrypted }}"
          - "[s] | first: {{ '!vault' in ([s] | first) | to_yaml }} {{ ([s] | first) is vault_encrypted }}"
          - "s | default('x'): {{ '!vault' in (s | default('x')) | to_yaml }} {{ (s | default('x')) is vault_encrypted }}"
          - "nothing | default(s): {{ '!vault' in (nothing | default(s)) | to_yaml }} {{ (nothing | default(s)) is vault_encrypted }}"
          - "s | mandatory: {{ '!vault' in (s | mandatory) | to_yaml }} {{ (s | mandatory) is vault_encrypted }}"
          - "true | ternary(s, 1): {{ '!vault' in (true | ternary(s, 1)) | to_yaml }} {{ (true | ternary(s, 1)) is vault_encrypted }}"
          - "s or 1: {{ '!vault' in (s or 1) | to_yaml }} {{ (s or 1) is vault_encrypted }}"
          - "s if true: {{ '!vault' in (s if true) | to_yaml }} {{ (s if true) is vault_encrypted }}"
          - "d.get('pass'): {{ '!vault' in (d.get('pass')) | to_yaml }} {{ (d.get('pass')) is vault_encrypted }}"
          - "lookup('vars', 's'): {{ '!vault' in (lookup('vars', 's')) | to_yaml }} {{ (lookup('vars', 's')) is vault_encrypted }}"
          - "[s] | map('trim') | first: {{ '!vault' in ([s] | map('trim') | first) | to_yaml }} {{ ([s] | map('trim') | first) is vault_encrypted }}"
          - "s | regex_replace('q', 'r'): {{ '!vault' in (s | regex_replace('q', 'r')) | to_yaml }} {{ (s | regex_replace('q', 'r')) is vault_encrypted }}"
          - "s | replace('q', 'r'): {{ '!vault' in (s | replace('q', 'r')) | to_yaml }} {{ (s | replace('q', 'r')) is vault_encrypted }}"
          - "s | quote: {{ '!vault' in (s | quote) | to_yaml }} {{ (s | quote) is vault_encrypted }}"
          - "'%s' | format(s): {{ '!vault' in ('%s' | format(s)) | to_yaml }} {{ ('%s' | format(s)) is vault_encrypted }}"
          - "'{}'.format(s): {{ '!vault' in ('{}'.format(s)) | to_yaml }} {{ ('{}'.format(s)) is vault_encrypted }}"
          - "(d | combine({'a': 1})).pass: {{ '!vault' in ((d | combine({'a': 1})).pass) | to_yaml }} {{ ((d | combine({'a': 1})).pass) is vault_encrypted }}"
          - "(d | dict2items)[1].value: {{ '!vault' in ((d | dict2items)[1].value) | to_yaml }} {{ ((d | dict2items)[1].value) is vault_encrypted }}"
          - "one: {{ '!vault' in (one) | to_yaml }} {{ (one) is vault_encrypted }}"
          - "'7': {{ '!vault' in ('7') | to_yaml }} {{ ('7') is vault_encrypted }}"
          - "padded: {{ '!vault' in (padded) | to_yaml }} {{ (padded) is vault_encrypted }}"
          - "s | b64encode | b64decode: {{ '!vault' in (s | b64encode | b64decode) | to_yaml }} {{ (s | b64encode | b64decode) is vault_encrypted }}"
          - "s | to_json | from_json: {{ '!vault' in (s | to_json | from_json) | to_yaml }} {{ (s | to_json | from_json) is vault_encrypted }}"
          - "fact: {{ '!vault' in (fact) | to_yaml }} {{ (fact) is vault_encrypted }}"
          - "facts.pass: {{ '!vault' in (facts.pass) | to_yaml }} {{ (facts.pass) is vault_encrypted }}"
          - "facts.user: {{ '!vault' in (facts.user) | to_yaml }} {{ (facts.user) is vault_encrypted }}"
          - "s | indent: {{ '!vault' in (s | indent) | to_yaml }} {{ (s | indent) is vault_encrypted }}"
          - "s | truncate(80): {{ '!vault' in (s | truncate(80)) | to_yaml }} {{ (s | truncate(80)) is vault_encrypted }}"
          - "s | regex_search('.*'): {{ '!vault' in (s | regex_search('.*')) | to_yaml }} {{ (s | regex_search('.*')) is vault_encrypted }}"
