"""From ratings to picks. Nothing here stores anything."""
