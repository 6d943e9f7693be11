"""`imgmotif serve`: a local web page over the Python API."""
