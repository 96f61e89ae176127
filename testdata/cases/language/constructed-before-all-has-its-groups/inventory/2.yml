all:
  hosts: {direct: }
  children: {db: {hosts: {nested: }}}
top:
  hosts: {of_yaml: }
