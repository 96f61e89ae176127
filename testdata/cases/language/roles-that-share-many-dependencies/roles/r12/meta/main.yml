dependencies: [r11, r10]
