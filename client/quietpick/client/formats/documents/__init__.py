"""From bytes to tables of text cells. Nothing here knows what a column means."""
