"""Reading what is known of the items, apart from their ratings."""
