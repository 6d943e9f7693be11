"""The public functions, each of which runs the stages from files to output."""
