apiVersion: manent/v1
application: shop
environment: prod
id: waiting
artifact: {type: ansible, name: site, version: '2', source: shop}
deploy: {params: {var.format2: yes}}
