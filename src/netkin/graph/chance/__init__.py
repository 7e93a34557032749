"""Model graphs, surrogates, and the measures that they give."""
