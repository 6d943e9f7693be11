"""An index: each image described once, in one SQLite file."""
