"""The shell of the app: the same page, run by Pyodide in a worker of the visitor's browser.

`static/app.js` starts `static/worker.js`, which keeps the libraries in IndexedDB and passes each
request to `app`. `transport` gives sync the site's files, and `compiling` speeds up later visits.
"""
