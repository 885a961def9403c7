"""A person as the buyer, on the real clock: what the page and the terminal share."""
