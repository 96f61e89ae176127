h: {default: 1}
