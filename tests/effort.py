from hypothesis import settings


def scaled(examples):
    """That many examples for a property, or the share of them that the Hypothesis profile asks for."""
    return examples * settings().max_examples // settings.get_profile("seeded").max_examples
