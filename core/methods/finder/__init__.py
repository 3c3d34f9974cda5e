"""Finding where in a stream the taught sounds are, and scoring what was found against the truth."""
