dependencies: [r4, r3]
