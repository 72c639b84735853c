"""The board, with one look in a terminal, a picture and a browser."""
