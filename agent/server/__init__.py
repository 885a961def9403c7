"""The HTTP edge: wire models, routes, relay and journal."""
