- {include_tasks: show.yml, vars: {h: {inner: 1}}}
- include_role: {name: part}
  vars: {h: {call: 1}}
