dependencies: [r2, r1]
