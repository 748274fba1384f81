"""The manual as a folder of web pages, which work from a disk or from any server."""

import html
import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from string import Template

from gravity3d.io.writing.atomic import keep_bytes
from gravity3d.model.errors import SceneError

from .pages import ManualPage, folder, installed_file, pages

HERE = Path(__file__).parent
#: A folder that has this file holds an earlier copy of the site.
INDEX = "gravity3d-search.js"
_LINK = re.compile(r'(href|src)="(?!https?:|#)([^"#]+)')
_HEADING = re.compile(r'<h[123] id="(.*?)">(.*?)</h[123]>')


def build_site(out: Path) -> Path:
    """Write the site into a new folder, or over an earlier copy, and return its first page."""
    if out.is_dir() and any(out.iterdir()) and not (out / INDEX).exists():
        raise SceneError(f"{out} has other files in it. Choose a new or an empty folder")
    for name, content in _files():
        keep_bytes(out / name, content)
    return out / "index.html"


def _files() -> Iterator[tuple[str, bytes]]:
    bodies = {page: page.html() for page in pages()}
    sections = [section for page, body in bodies.items() for section in _sections(page, body)]
    script = f"const SECTIONS = {json.dumps(sections)};\n" + (HERE / "search.js").read_text("utf-8")
    yield INDEX, script.encode()
    yield "site.css", (HERE / "site.css").read_bytes()
    template = Template((HERE / "page.html").read_text("utf-8"))
    for page, body in bodies.items():
        text = template.substitute(
            title=html.escape(page.title),
            contents=_contents([*bodies], page),
            body=_LINK.sub(lambda link: f'{link[1]}="{_in_site(link[2])}', body),
            search=INDEX,
        )
        yield _in_site(page.name), text.encode()
    for link in {link for body in bodies.values() for _, link in _LINK.findall(body)}:
        if not link.endswith(".md"):
            source = installed_file(link) if link.startswith("../") else folder() / link
            yield _in_site(link), source.read_bytes()


def _in_site(link: str) -> str:
    return re.sub(r"\.md$", ".html", link).replace("../", "source/")


def _contents(every: list[ManualPage], current: ManualPage) -> str:
    lines = []
    for part, members in groupby(every, lambda page: page.part):
        lines.append(f"<h2>{part}</h2>")
        for page in members:
            mark = ' aria-current="page"' * (page is current)
            lines.append(f'<a href="{_in_site(page.name)}"{mark}>{html.escape(page.title)}</a>')
    return "\n".join(lines)


def _sections(page: ManualPage, body: str) -> Iterator[dict[str, str]]:
    parts = _HEADING.split(body)
    for anchor, heading, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        link = f"{_in_site(page.name)}#{anchor}"
        yield {"link": link, "page": page.title, "heading": _words(heading), "text": _words(text)}


def _words(markup: str) -> str:
    return " ".join(html.unescape(re.sub("<.*?>", "", markup)).split())
