"""Each view reads a form, calls the library, and shows a template or goes to another page."""
