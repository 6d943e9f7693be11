"""The second stage: from files and callers' images to upright, eight-bit pixels."""
