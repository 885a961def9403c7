"""Seats for other people's agents, for which we act as the orchestrator over HTTP."""

DEFAULT_LISTEN = "14010"  # the port at which the platform's agents look for their orchestrator
