"""Hosts and proxies on loopback that can be told to misbehave, and that record what they get."""

import datetime
import ipaddress
import re
import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def head(status, **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\nConnection: close\r\n{lines}\r\n".encode()


def reply(status, body=b"", **headers):
    return [head(status, Content_Length=len(body), **headers), body]


@contextmanager
def listening(handle, context=None):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                handle(
                    context.wrap_socket(self.request, server_side=True) if context else self.request
                )

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()


def read_head(connection):
    data = b""
    while b"\r\n\r\n" not in data and (more := connection.recv(65536)):
        data += more
    return data


class Host:
    """Serves a folder. `fault(path, start, body)` may return the bytes to send instead."""

    def __init__(self, folder):
        self.folder, self.requests, self.fault, self.url = Path(folder), [], None, ""

    def __call__(self, connection):
        request = read_head(connection)
        self.requests.append(request)
        path = re.sub("^http://[^/]*", "", request.split()[1].decode())
        file = self.folder / path.lstrip("/")
        body = file.read_bytes() if file.is_file() else None
        start = int(found[1]) if (found := re.search(rb"Range: bytes=(\d+)-", request)) else 0
        for part in (self.fault and self.fault(path, start, body)) or self.honest(start, body):
            connection.sendall(part)

    @staticmethod
    def honest(start, body, **headers):
        if body is None:
            return reply(404, **headers)
        if start:
            return reply(
                206,
                body[start:],
                Content_Range=f"bytes {start}-{len(body) - 1}/{len(body)}",
                **headers,
            )
        return reply(200, body, **headers)

    def downloads(self):
        return [request for request in self.requests if b"/targets/" in request]


@contextmanager
def hosting(folder, context=None):
    host = Host(folder)
    with listening(host, context) as port:
        host.url = f"{'https' if context else 'http'}://127.0.0.1:{port}"
        yield host


def socks_proxy(seen):
    def handle(client):
        client.recv(256)
        client.sendall(b"\x05\x00")
        port = int.from_bytes(client.recv(256)[-2:])
        seen.append(port)
        with socket.create_connection(("127.0.0.1", port)) as far:
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            while data := (ready := select.select([client, far], [], [])[0][0]).recv(65536):
                (far if ready is client else client).sendall(data)

    return handle


def self_signed(path):
    """Write a certificate for loopback and its key to one file, and return a server's context."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "loopback")])
    day, address = datetime.timedelta(1), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(x509.SubjectAlternativeName([address]), False).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    Path(path).write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context
