- debug: {msg: "{{ h | sort }}"}
  vars: {h: {task: 1}}
