collections: [n.c]
dependencies: [common]
