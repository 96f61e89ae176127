dependencies: [r3, r2]
