shop_version: 0
