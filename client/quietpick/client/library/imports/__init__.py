"""From the entries of files to a library: what is new, what goes, and the report of both."""
