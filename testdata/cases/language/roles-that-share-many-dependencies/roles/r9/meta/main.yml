dependencies: [r8, r7]
