"""Two papers on compressed sensing, replicated as an executable book.
The modules here are small tools that every package below may use; the guide has a map.
"""
