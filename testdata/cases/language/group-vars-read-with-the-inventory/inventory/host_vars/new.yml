late: host
