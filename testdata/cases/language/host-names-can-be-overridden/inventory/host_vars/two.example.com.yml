inventory_hostname_short: from-a-file
