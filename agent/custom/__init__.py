"""Reads and checks the files with which users make the seller their own: shops and voices."""
