"""The learned reader, which follows whatever the strict grammar does not account for."""
