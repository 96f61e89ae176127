- debug:
    msg: "{{ [shared, outer_default, outer_var, inner_default, inner_var, given, keyed, blocked, lookup('file', 'note.txt'), ansible_parent_role_names] }}"
