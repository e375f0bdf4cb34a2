"""Tables, dates, column names and ids, as people and spreadsheets write them."""
