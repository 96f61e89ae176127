- name: "t10"
  set_fact:
    vb: "fact9"
