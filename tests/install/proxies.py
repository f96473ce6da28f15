"""Real proxies on loopback, with the routes from `docker/` in a site of Foundry's."""

import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import closing
from http.client import HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from release.smoke import free_port
from tests.install.project import ROOT

DOMAIN = "foundry.example"
"""Only ever sent as a Host header and a TLS name: every connection goes to 127.0.0.1."""


class Proxy:
    tls = None
    """An SSL context that trusts it, if it speaks TLS."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.origin = f"{self.scheme}://localhost:{self.port}"
        self.address = f"{self.origin}/tablewarden"
        self._process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._process:
            self._process.terminate()
            self._process.wait(20)

    def start(self, service_port, changes=()):
        """`changes` are pairs of old and new text, for the route."""
        program = shutil.which(self.program) or shutil.which(self.program, path="/usr/sbin")
        if not program:
            pytest.skip(f"{self.program} is not installed")
        route = (ROOT / "docker" / self.route).read_text()
        for old, new in [(":30110", f":{service_port}"), *changes]:
            assert old in route
            route = route.replace(old, new)
        config, log = self.folder / self.route, self.folder / "proxy.log"
        config.write_text(self.config(route))
        scratch = dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(self.folder / "home"))
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [program, *self.arguments(config)],
                stdout=output,
                stderr=output,
                env=os.environ | scratch,
            )
        while not self._answers():
            assert self._process.poll() is None, log.read_text()
            time.sleep(0.05)
        return self

    def _answers(self):
        try:
            self.knock()
        except OSError:
            return False
        return True

    def knock(self):
        socket.create_connection(("127.0.0.1", self.port)).close()


class Caddy(Proxy):
    program, route, scheme = "caddy", "Caddyfile", "https"

    @property
    def certificate(self):
        return self.folder / "caddy/pki/authorities/local/root.crt"

    def arguments(self, config):
        return ["run", "--config", config]

    def config(self, route):
        return f"""{{
            admin off
            skip_install_trust
            auto_https disable_redirects
            storage file_system {self.folder}/caddy
        }}
        localhost:{self.port}, {DOMAIN}:{self.port} {{
            bind 127.0.0.1
            tls internal
            respond "Foundry"
            {route}
        }}
        """

    def knock(self):
        self.tls = ssl.create_default_context(cafile=self.certificate)
        for name in ("localhost", DOMAIN):
            with socket.create_connection(("127.0.0.1", self.port)) as plain:
                self.tls.wrap_socket(plain, server_hostname=name).close()


class Nginx(Proxy):
    program, route, scheme = "nginx", "nginx.conf", "http"

    def arguments(self, config):
        return ["-c", config, "-p", self.folder, "-e", "stderr"]

    def config(self, route):
        kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        return f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            access_log access.log;
            server {{
                listen 127.0.0.1:{self.port};
                location / {{ return 200 "Foundry"; }}
                location ~ \\.(js|json|css)$ {{ return 200 "Foundry"; }}
                {route}
            }}
        }}
        """


class Foundry(BaseHTTPRequestHandler):
    """Traefik cannot answer by itself, as the others do for the rest of the site."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"Foundry")


class Traefik(Proxy):
    program, route, scheme = "traefik", "traefik.yaml", "https"

    def __init__(self, folder):
        super().__init__(folder / "traefik")
        self.folder.mkdir()
        self.tls = ssl.create_default_context()  # Traefik makes up a certificate for no name.
        self.tls.check_hostname, self.tls.verify_mode = False, ssl.CERT_NONE

    def __enter__(self):
        self.foundry = ThreadingHTTPServer(("127.0.0.1", 0), Foundry)
        threading.Thread(target=self.foundry.serve_forever).start()
        return self

    def __exit__(self, *_):
        super().__exit__()
        self.foundry.shutdown()
        self.foundry.server_close()

    def arguments(self, config):
        site = f"--entryPoints.site.address=127.0.0.1:{self.port}"
        offline = ["--global.checkNewVersion=false", "--global.sendAnonymousUsage=false"]
        return [site, f"--providers.file.directory={config.parent}", *offline]

    def config(self, route):
        hosts = f"(Host(`localhost`) || Host(`{DOMAIN}`))"
        server = {"url": f"http://127.0.0.1:{self.foundry.server_port}"}
        site = {
            "routers": {"foundry": {"rule": hosts, "service": "foundry", "tls": {}}},
            "services": {"foundry": {"loadBalancer": {"servers": [server]}}},
        }
        (self.folder / "foundry.yaml").write_text(json.dumps({"http": site}))
        return route.replace("Host(`example.com`)", hosts).replace("//tablewarden:", "//127.0.0.1:")

    def knock(self):
        """It listens before it has read its routes."""
        with closing(HTTPSConnection("127.0.0.1", self.port, context=self.tls)) as connection:
            connection.request("GET", "/", headers={"Host": "localhost"})
            if connection.getresponse().status != 200:
                raise ConnectionError
