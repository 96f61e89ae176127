dependencies: [{role: needed, environment: {A: dependency, B: dependency}}]
