listens: base
