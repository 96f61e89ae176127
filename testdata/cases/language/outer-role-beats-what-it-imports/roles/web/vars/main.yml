package: web
