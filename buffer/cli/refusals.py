from .options import AsCsv, AsJson, ReadOptions, WorldPaths
from .terminal import show_result


def command(world: WorldPaths, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    with ReadOptions().open(world) as opened:
        show_result(opened.refusals(), as_json=as_json, as_csv=as_csv)
