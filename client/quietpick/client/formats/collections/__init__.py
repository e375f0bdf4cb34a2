"""What a person owns, as tables: a folder of films, a media server's answer or Calibre's books."""
