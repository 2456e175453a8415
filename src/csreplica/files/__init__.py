"""One reader for users' tables: matrices, measurements, rosters and marks.
Libraries parse the files; this package finds the header and names the place of an error."""

from csreplica.files.system import System, read_system

__all__ = ["System", "read_system"]
