"""The page of `quietpick open`: HTML from a server on loopback, which calls only `Library`.

A request goes one way: `server` takes it, `guard` admits it, `routes` finds its view in `views`,
and the view calls the library and fills one of the `templates`.
"""
