"""HTTP for modules: open_url raises on failure, and fetch_url reports it."""

import base64
import gzip
import http.client
import io
import netrc
import os
import shutil
import ssl
import tempfile
import urllib.error
import urllib.parse
import urllib.request
from typing import Any, Dict, List, Optional, Tuple

from ansible.module_utils.common.text.converters import to_bytes

Options = Dict[str, Any]


class ConnectionError(Exception):
    """The server could not be reached."""


class SSLValidationError(ConnectionError):
    """The server's certificate was refused."""


def url_argument_spec() -> Options:
    return {
        "url": {"type": "str"},
        "force": {"type": "bool", "default": False},
        "http_agent": {"type": "str", "default": "ansible-httpget"},
        "use_proxy": {"type": "bool", "default": True},
        "validate_certs": {"type": "bool", "default": True},
        "url_username": {"type": "str"},
        "url_password": {"type": "str", "no_log": True},
        "force_basic_auth": {"type": "bool", "default": False},
        "client_cert": {"type": "path"},
        "client_key": {"type": "path"},
        "use_gssapi": {"type": "bool", "default": False},
    }


def basic_auth_header(username: str, password: Optional[str]) -> bytes:
    return b"Basic " + base64.b64encode(to_bytes(f"{username}:{password or ''}"))


class _Redirects(urllib.request.HTTPRedirectHandler):
    def __init__(self, policy: Any) -> None:
        self.policy = policy

    def redirect_request(self, req: Any, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Any:
        method = req.get_method()
        if self.policy in ("no", "none", False) or (self.policy == "safe" and method not in ("GET", "HEAD")):
            return None
        if self.policy in ("urllib2", "urllib") and code != 308:
            onward: Any = super().redirect_request(req, fp, code, msg, headers, newurl)
        elif code in (307, 308):
            onward = urllib.request.Request(newurl, req.data, req.headers, method=method)
        else:
            kept = {name: text for name, text in req.headers.items() if not name.startswith("Content-")}
            onward = urllib.request.Request(newurl, None, kept, method="HEAD" if method == "HEAD" else "GET")
        if urllib.parse.urlsplit(newurl)[:2] != urllib.parse.urlsplit(req.full_url)[:2]:
            for name in ("Authorization", "Cookie"):
                onward.remove_header(name)
        return onward

    http_error_308 = urllib.request.HTTPRedirectHandler.http_error_302


def open_url(
    url: str,
    data: Any = None,
    headers: Optional[Options] = None,
    method: Optional[str] = None,
    use_proxy: bool = True,
    force: bool = False,
    last_mod_time: Any = None,
    timeout: float = 10,
    validate_certs: bool = True,
    url_username: Optional[str] = None,
    url_password: Optional[str] = None,
    http_agent: Optional[str] = None,
    force_basic_auth: bool = False,
    follow_redirects: Any = "urllib2",
    client_cert: Optional[str] = None,
    client_key: Optional[str] = None,
    cookies: Any = None,
    use_gssapi: bool = False,
    unix_socket: Optional[str] = None,
    ca_path: Optional[str] = None,
    unredirected_headers: Optional[List[str]] = None,
    decompress: bool = True,
    ciphers: Optional[List[str]] = None,
    use_netrc: bool = True,
) -> Any:
    if use_gssapi or unix_socket:
        raise ValueError("use_gssapi and unix_socket need Ansible's own module_utils: install ansible-core")
    context = ssl.create_default_context(cafile=ca_path)
    if not validate_certs:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if client_cert:
        context.load_cert_chain(client_cert, client_key)
    if ciphers:
        context.set_ciphers(":".join(ciphers))
    handlers: List[Any] = [urllib.request.HTTPSHandler(context=context), _Redirects(follow_redirects)]
    handlers += [] if use_proxy else [urllib.request.ProxyHandler({})]
    handlers += [] if cookies is None else [urllib.request.HTTPCookieProcessor(cookies)]

    parts = urllib.parse.urlsplit(url)
    if parts.username is not None and parts.scheme != "ftp":
        if not url_username:
            url_username, url_password = urllib.parse.unquote(parts.username), urllib.parse.unquote(parts.password or "")
        parts = parts._replace(netloc=parts.netloc.rpartition("@")[2])
    sent: Options = {"User-Agent": http_agent} if http_agent else {}
    if url_username and force_basic_auth:
        sent["Authorization"] = basic_auth_header(url_username, url_password)
    elif url_username:
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, parts.netloc, url_username, url_password or "")
        handlers += [urllib.request.HTTPBasicAuthHandler(passwords), urllib.request.HTTPDigestAuthHandler(passwords)]
    elif use_netrc and os.path.isfile(os.environ.get("NETRC") or os.path.expanduser("~/.netrc")):
        login = netrc.netrc(os.environ.get("NETRC")).authenticators(parts.hostname or "")
        if login:
            sent["Authorization"] = basic_auth_header(login[0], login[2])
    if force:
        sent["Cache-Control"] = "no-cache"
    elif last_mod_time:
        sent["If-Modified-Since"] = last_mod_time.strftime("%a, %d %b %Y %H:%M:%S GMT")

    request = urllib.request.Request(parts.geturl(), to_bytes(data, nonstring="passthru"), method=method and method.upper())
    once = [name.lower() for name in unredirected_headers or []]
    for name, text in {**sent, **(headers or {})}.items():
        (request.add_unredirected_header if name.lower() in once else request.add_header)(name, text)
    response = urllib.request.build_opener(*handlers).open(request, timeout=timeout)
    if decompress and response.headers.get("Content-Encoding", "").lower() == "gzip":
        response.fp = io.BytesIO(gzip.decompress(response.read()))
        response.length, response.chunked = None, False
    return response


def fetch_url(
    module: Any, url: str, data: Any = None, headers: Optional[Options] = None, method: Optional[str] = None, **options: Any
) -> Tuple[Any, Options]:
    for name in [*url_argument_spec(), "follow_redirects"]:
        if name not in ("url", "force") and options.get(name) is None and module.params.get(name) is not None:
            options[name] = module.params[name]
    options = {name: option for name, option in options.items() if option is not None}
    info: Options = {"url": url, "status": -1}
    try:
        response = open_url(url, data, headers, method, **{"http_agent": "ansible-httpget", **options})
    except urllib.error.HTTPError as error:
        info.update({name.lower(): text for name, text in error.headers.items()})
        return error, dict(info, msg=str(error), body=error.read(), status=error.code)
    except urllib.error.URLError as error:
        return None, dict(info, msg=f"Request failed: {error}")
    except (OSError, http.client.HTTPException) as error:
        return None, dict(info, msg=f"Connection failure: {error}")
    except ValueError as error:
        module.fail_json(msg=str(error), **info)
    info.update({name.lower(): ", ".join(response.headers.get_all(name)) for name in response.headers})
    size = response.headers.get("Content-Length", "unknown")
    return response, dict(info, msg=f"OK ({size} bytes)", url=response.geturl(), status=response.getcode())


def fetch_file(module: Any, url: str, **options: Any) -> str:
    response, info = fetch_url(module, url, **options)
    if response is None or (info["status"] or 200) >= 400:
        module.fail_json(msg=f"Failure downloading {url}, {info['msg']}")
    name = os.path.basename(urllib.parse.urlsplit(url).path)
    with tempfile.NamedTemporaryFile(dir=module.tmpdir, suffix=name, delete=False) as target:
        shutil.copyfileobj(response, target)
    return target.name
