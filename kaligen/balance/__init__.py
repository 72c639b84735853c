"""A folder for each balancing question, and the search for levels that they share."""
