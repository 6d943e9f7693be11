"""The fifth stage: from neighbours to motifs."""
