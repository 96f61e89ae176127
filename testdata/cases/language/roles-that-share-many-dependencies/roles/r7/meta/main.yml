dependencies: [r6, r5]
