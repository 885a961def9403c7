"""Numbers, measures, money and totals, which are exact."""
