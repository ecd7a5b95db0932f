"""The class server that a site may point at. Whoever can open the site can read its address."""

import httpx2

from memorylab.base.errors import BadInput
from memorylab.base.progress import announce
from memorylab.models.backend import Backend, is_anthropics, require_address
from memorylab.models.keys import without_keys

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def class_server(url: str | None, model: str | None) -> Backend | None:
    """No error quotes what it was given, which may hold a key."""
    if url is None and model is None:
        return None
    if not (url and model and model.strip()):
        raise BadInput("Give --server and --model together: the server's address, and its id for the model.")
    require_address("--server", url)
    address, given = httpx2.URL(url), f"{url} {model}"
    if address.userinfo or address.query or address.fragment or without_keys(given) != given:
        raise BadInput(
            "A site is public, so --server and --model must hold no key, password or query. Give the bare "
            "address. Learners type the class key themselves."
        )
    if is_anthropics(address):
        raise BadInput("A class must not share a Claude key. Give the address of a server of your own.")
    if address.scheme == "http" and address.host not in LOOPBACK:
        announce("A browser will not let an https site call an http server. Put the server behind https.")
    return Backend("server", model.strip(), url)
