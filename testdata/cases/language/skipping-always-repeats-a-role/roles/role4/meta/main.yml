dependencies:
  - "role5"
