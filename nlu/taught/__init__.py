"""A user's own corrections, rules and topics, which win over the grammar and the network."""
