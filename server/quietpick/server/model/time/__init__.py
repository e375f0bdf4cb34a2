"""What the dates of a corpus add: the momentum of each item."""
