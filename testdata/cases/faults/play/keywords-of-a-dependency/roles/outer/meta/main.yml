dependencies: [{role: middle, check_mode: false}]
