shared: outer default
outer_default: 1
