allow_duplicates: true
dependencies: [inner]
