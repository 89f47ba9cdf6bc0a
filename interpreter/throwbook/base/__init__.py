"""What every stage shares: nodes, spans, problems and limits."""
