"""A gate's result for the terminal, a pull request, a CI server and scripts."""
