"""Writes small EPUBs. The pages are OPS/text/1.xhtml, 2.xhtml and so on."""

import zipfile

CONTAINER = (
    '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
    '<rootfile full-path="OPS/book.opf"/></rootfiles></container>'
)


def save_epub(path, pages, *, nav=None, ncx=None, guide="", files=None, aside=()):
    """`nav` and `ncx` list (label, href). In `files`, None takes a file out."""
    parts = {"mimetype": "application/epub+zip", "META-INF/container.xml": CONTAINER}
    items = '<item id="font" href="missing.otf" media-type="font/otf"/>'
    spine = ""
    for number, page in enumerate(pages, 1):
        body = page if page.startswith("<body") else f"<body>{page}</body>"
        parts[f"OPS/text/{number}.xhtml"] = (
            '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml">'
            f'<head><title/><link rel="stylesheet" href="../a.css"/></head>{body}</html>'
        )
        items += (
            f'<item id="p{number}" href="text/{number}.xhtml" media-type="application/xhtml+xml"/>'
        )
        spine += f'<itemref idref="p{number}" linear="{"no" if number in aside else "yes"}"/>'
    if nav:
        links = "".join(f'<li><a href="text/{href}">{label}</a></li>' for label, href in nav)
        parts["OPS/nav.xhtml"] = f'<body><nav epub:type="toc"><ol>{links}</ol></nav></body>'
        items += (
            '<item id="n" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>'
        )
        spine = f'<itemref idref="n"/>{spine}'
    if ncx:
        points = "".join(
            f"<navPoint><navLabel><text>{label}</text></navLabel>"
            f'<content src="text/{href}"/></navPoint>'
            for label, href in ncx
        )
        parts["OPS/toc.ncx"] = f"<ncx><navMap>{points}</navMap></ncx>"
        items += '<item id="x" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    parts["OPS/book.opf"] = (
        f'<package xmlns="http://www.idpf.org/2007/opf"><manifest>{items}</manifest>'
        f"<spine>{spine}</spine><guide>{guide}</guide></package>"
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in (parts | (files or {})).items():
            if text is not None:
                archive.writestr(name, text)
    return path
