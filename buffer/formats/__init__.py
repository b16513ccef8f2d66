"""Files of facts: reading them into a world, and writing a world out."""

from ..show.dump_file import export_file
from ..sources.imports.importing import Imported, ImportedFile, import_files
from .opening import Trial, import_into, open_world, trial_import

__all__ = [
    "Imported",
    "ImportedFile",
    "Trial",
    "export_file",
    "import_files",
    "import_into",
    "open_world",
    "trial_import",
]
