dependencies: [r10, r9]
