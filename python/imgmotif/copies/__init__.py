"""Copies: from fingerprints, through verified links, to groups with one original each."""
