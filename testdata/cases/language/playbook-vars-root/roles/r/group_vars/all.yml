{a: role, r: role}
