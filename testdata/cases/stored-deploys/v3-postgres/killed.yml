apiVersion: manent/v1
application: shop
environment: other
id: killed
artifact: {type: ansible, name: site, version: '2', source: shop}
deploy: {params: {var.format2: yes}}
