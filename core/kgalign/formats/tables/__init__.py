"""Tables: cells from delimited text, spreadsheets and Arrow, and what the cells mean."""
