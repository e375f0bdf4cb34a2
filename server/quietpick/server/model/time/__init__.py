"""What the dates of a corpus add: momentum, lateness and sessions."""
