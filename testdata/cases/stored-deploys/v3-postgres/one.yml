apiVersion: manent/v1
application: shop
environment: test
id: one
artifact: {type: ansible, name: site, version: '1', source: shop}
deploy: {params: {var.format2: yes}}
