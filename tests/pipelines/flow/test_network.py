"""Commands run in a network namespace with only loopback, under strace, which logs failed attempts too."""

import ipaddress
import re
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.flow

ADDRESS = re.compile(r'(\w+)\(.*?_port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]+)"')
DNS = 53


@pytest.fixture(autouse=True)
def needs_namespaces(watched, require):
    require(watched("log"), "needs Linux with user namespaces, unshare, ip and strace")


def calls(log):
    return {(call, host, int(port)) for call, port, host in ADDRESS.findall(log.read_text())}


def is_local(host, port):
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback and port != DNS


def test_the_watch_sees_an_attempt_that_fails(watched, tmp_path):
    attempt = "import socket; socket.socket().connect_ex(('127.0.0.1', 9))"
    subprocess.run([*watched(tmp_path / "log"), sys.executable, "-c", attempt], check=True)
    assert calls(tmp_path / "log") == {("connect", "127.0.0.1", 9)}


def test_a_run_binds_and_contacts_only_loopback(trained):
    seen = calls(trained.folder.parent / "sockets")
    assert {"bind", "connect"} <= {call for call, _, _ in seen}
    assert not [(call, host, port) for call, host, port in seen if not is_local(host, port)]


def test_the_pages_are_served_on_loopback_only(copy, watched, survivors, tmp_path):
    process = copy.start("trackpipe", "ui", under=watched(tmp_path / "log"))
    urls = [process.stdout.readline().split()[-1] for _ in range(2)]
    fetch = "import sys, urllib.request as r; print(*(r.urlopen(u).read(15).lower() for u in sys.argv[1:]))"
    inside = ["nsenter", f"--target={process.pid}", "--net", "--user", "--preserve-credentials"]
    pages = subprocess.run([*inside, sys.executable, "-c", fetch, *urls], capture_output=True, text=True)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert pages.stdout.count("<!doctype html>") == 2, pages.stderr
    assert process.returncode == 0 and not survivors(copy)
    assert not [
        (call, host, port) for call, host, port in calls(tmp_path / "log") if not is_local(host, port)
    ]
