"""The shell of `quietpick open`: `server` listens, `guard` admits, and `uploads` reads a form."""
