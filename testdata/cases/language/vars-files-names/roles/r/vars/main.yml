which: role
