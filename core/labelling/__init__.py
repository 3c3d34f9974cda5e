"""The loop behind the Label and Live pages: refitting, proposing, accepting, and what to hear next."""
