dependencies: [r9, r8]
