"""The third stage: from pixels to one descriptor for each item."""
