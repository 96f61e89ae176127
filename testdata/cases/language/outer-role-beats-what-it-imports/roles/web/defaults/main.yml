listens: web
