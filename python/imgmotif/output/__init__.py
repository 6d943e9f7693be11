"""The last stage: results, and the forms in which they are shown."""
