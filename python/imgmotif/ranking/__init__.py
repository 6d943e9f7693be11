"""The fourth stage: from descriptors to each item's neighbours."""
