"""The page: screens of plain HTML that call only `Library`.

A request goes one way. `routes` finds its view in `views`, and the view calls the library and
fills one of the `templates`. Two shells bring the requests: `local` is the server on loopback of
`quietpick open`, and `browser` is the app, which runs the same code in a visitor's browser.
"""
