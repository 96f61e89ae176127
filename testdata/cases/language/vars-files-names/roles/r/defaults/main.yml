other: default
