dependencies: [r5, r4]
