from typer import Exit

from .options import ReadOptions, WorldPath
from .terminal import FOUND_SOMETHING, show_result


def command(world: WorldPath, reading: ReadOptions) -> None:
    """Look for plot holes over the whole timeline. Exits with 1 if it finds any."""
    with reading.open(world) as opened:
        findings = opened.check(**reading.perspective)
        show_result(findings, as_json=reading.as_json)
    if findings:
        raise Exit(FOUND_SOMETHING)
