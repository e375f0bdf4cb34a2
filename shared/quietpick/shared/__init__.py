"""What the client and the server both need: the release file and the scoring."""
