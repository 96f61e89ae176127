- name: Reload
  debug:
    msg: reloaded
