"""What a site shows to a visitor: the app, or a plain page that says how to sync.

`downloads` gets the pinned runtime and wheels, `bundle` packs them with the client's own files,
and `front` writes the result into a site. The app's code is in `quietpick.client.web.browser`.
"""
