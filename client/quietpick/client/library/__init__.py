"""A person's entries, kept in step with the installed release."""
