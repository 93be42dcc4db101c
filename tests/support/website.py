"""A website on loopback, for catalogs and photos that are given by URL."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def run_website():
    """Yield a server. `pages` maps a path to a body, or to a redirect's URL. `requests` has each Host and path."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append((self.headers["Host"], self.path))
            page = site.pages.get(self.path)
            self.send_response(404 if page is None else 302 if isinstance(page, str) else 200)
            if isinstance(page, str):
                self.send_header("Location", page)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(page if isinstance(page, bytes) else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.pages = {}
        site.requests = []
        site.url = f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
