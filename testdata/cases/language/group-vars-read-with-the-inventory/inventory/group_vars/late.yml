late: group
