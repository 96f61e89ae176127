dependencies: [r7, r6]
