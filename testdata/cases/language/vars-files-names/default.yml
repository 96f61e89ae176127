from: default
