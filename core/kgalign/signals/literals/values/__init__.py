"""Literals read as what they are: numbers, dates, coordinates, codes, text or placeholders."""
