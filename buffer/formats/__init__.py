"""Files of facts: reading them into a world, and writing a world out."""

from .exporting import export_file
from .importing import Imported, ImportedFile, import_files
from .opening import import_into, open_world

__all__ = ["Imported", "ImportedFile", "export_file", "import_files", "import_into", "open_world"]
