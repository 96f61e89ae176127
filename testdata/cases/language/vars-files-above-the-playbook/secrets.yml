found: outer
