"""Search with foresight: can a level be won on one stream of spawns, and in how few moves?"""
