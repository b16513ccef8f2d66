"""Builds small plays in TEI."""

CAST = """<listPerson>
<person xml:id="ada" sex="FEMALE"><persName>Ada</persName><persName>The Countess</persName></person>
<person xml:id="bo"><persName>Bo</persName></person>
<person xml:id="cy"><persName>Cy</persName></person>
<personGrp xml:id="guards"><name>Guards</name></personGrp></listPerson>"""


def tei(body, cast=CAST):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>
<fileDesc><titleStmt><title>Tea</title></titleStmt></fileDesc>
<profileDesc><particDesc>{cast}</particDesc></profileDesc></teiHeader>
<text><body>{body}</body></text></TEI>"""


def pointers(who):
    return " ".join(f"#{name}" for name in who.split())


def sp(who, text="Well."):
    return f'<sp who="{pointers(who)}"><speaker>X</speaker><p>{text}</p></sp>'


def move(kind, who):
    return f'<stage type="{kind}" who="{pointers(who)}">So.</stage>'


def scene(*parts):
    return f'<div type="scene">{"".join(parts)}</div>'


def stage_words(text):
    return f"<stage>{text}</stage>"
