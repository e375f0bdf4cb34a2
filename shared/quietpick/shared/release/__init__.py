"""What a server publishes: the catalogue, the model, their file, and the names in a site."""
