"""Serves one file over HTTP on port 8080 and HTTPS on 8443, and notes every request."""

import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        with open("/srv/requests", "a") as requests:
            print(self.command, self.path, file=requests)
        self.send_response(200)
        self.send_header("Content-Length", "8")
        self.end_headers()
        self.wfile.write(b"payload\n")

    do_POST = do_GET


secure = HTTPServer(("", 8443), Handler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/srv/cert.pem", "/srv/key.pem")
secure.socket = context.wrap_socket(secure.socket, server_side=True)
threading.Thread(target=secure.serve_forever).start()
HTTPServer(("", 8080), Handler).serve_forever()
