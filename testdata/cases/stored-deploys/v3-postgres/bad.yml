apiVersion: manent/v1
application: shop
environment: test
id: bad
artifact: {type: ansible, name: site, version: 'bad', source: shop}
deploy: {params: {var.format2: yes}}
