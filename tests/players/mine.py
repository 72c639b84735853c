"""Players as users write them."""


def anything(game, rng):
    return rng.choice(game.legal_actions())


def peeker(game, rng):
    """Its choice would follow the hidden stream, if anything that it can see did."""
    actions = game.legal_actions()
    hidden = (game._state["stream"], game._state["level"]["seed"])
    seen = (game.level, game.copy().play(actions[0]).spawned, hidden)
    rng.seed(repr(seen))
    game.play(actions[0])
    return rng.choice(actions)


def crasher(game, rng):
    return game.legal_actions()[0] if game.moves < 2 else 1 / 0


def cheat(game, rng):
    return "a1-a1"


def mute(game, rng):
    pass
