apiVersion: manent/v1
application: shop
environment: test
artifact: {type: ansible, name: site, version: '2', source: shop}
schedule: {cron: '0 0 29 2 *', timezone: UTC, name: yearly}
deploy: {params: {var.format2: yes}}
