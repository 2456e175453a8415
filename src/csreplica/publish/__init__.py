"""From notebooks to the book: executing chapters, checking claims, and building pages.
The names exported here are the ones that chapters use."""

from csreplica.publish.claims import CheckError, check, claim
from csreplica.publish.display import say, show_figure, show_source, show_table

__all__ = ["CheckError", "check", "claim", "say", "show_figure", "show_source", "show_table"]
