"""Two papers on compressed sensing, replicated as an executable book.
The modules here are small tools that every package below may use; the guide has a map."""

__version__ = "0.2.0"
