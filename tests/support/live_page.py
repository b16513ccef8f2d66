"""A live page of one's own, served from this process."""

import contextlib
import json
import threading
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

from fabulog.cli.options import ReadOptions
from fabulog.cli.serve import book_of
from fabulog.live.desk import Desk
from fabulog.live.server import Site, listening

FILLER = "".join(f"The rain fell for the {n}th hour.\n\n" for n in range(4, 21))
STORY = f"""# Chapter 1

Dorothea Lacey had green eyes. She walked into the kitchen.

"The door was not forced," said Tom Reed.

Edith Marsh smiled. Dot laughed.

{FILLER}# Chapter 2

Dorothea Lacey had brown eyes. Silas Vexmoor walked into the crypt.

{FILLER.replace("rain", "snow")}"""


def until(found, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Served:
    def __init__(self, site, desk):
        self.site, self.desk, self.link = site, desk, site.link
        self.host, self.query = urlsplit(site.link).netloc, urlsplit(site.link).query

    def send(self, path, fields=None, query=None, **headers):
        """Return the status, the text and the headers. A header that is None is left out."""
        headers = {"Origin": None if fields is None else f"http://{self.host}"} | headers
        with contextlib.closing(HTTPConnection(self.host, timeout=60)) as connection:
            connection.request(
                "GET" if fields is None else "POST",
                f"{path}?{self.query if query is None else query}",
                None if fields is None else json.dumps(fields),
                {name: value for name, value in headers.items() if value},
            )
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers

    def pieces(self):
        return self.desk.pieces.since(0)["pieces"]

    def showing(self, words, piece="section:manuscript"):
        def is_done():
            now = self.pieces()
            return words in now.get(piece, "") and not now["reading"] and not now["stale"] and now

        return until(is_done)


@contextlib.contextmanager
def served(*paths, **options):
    with listening(0) as listener:
        desk = Desk(book_of(list(map(str, paths)), ReadOptions(**options)))
        site, worker = Site(desk, listener), threading.Thread(target=desk.run)
        with site.serving():
            worker.start()
            yield Served(site, desk)
        worker.join()
