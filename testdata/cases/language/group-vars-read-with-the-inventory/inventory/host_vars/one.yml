own: file
inventory_hostname_short: file
