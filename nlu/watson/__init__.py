"""A reading in Watson's and the platform's terms: intents, entities, a skill's replies and the bid."""
