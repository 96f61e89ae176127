package: base
