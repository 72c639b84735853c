def choose(game, rng):
    """Try a few actions on a copy, and take the one that locks and scores most."""

    def value(action):
        trial = game.copy(seed=rng.getrandbits(32))
        trial.play(action)
        return trial.score + 100 * len(trial.locked())

    actions = game.legal_actions()
    return max(rng.sample(actions, min(len(actions), 12)), key=value)
