argument_specs:
  main:
    options:
      port: {type: int, required: true}
