"""The columns of the table of games, in every form that it takes."""

LABELS = ("source", "level", "player")
FIGURES = (
    "score",
    "moves",
    "targets_left",
    "squares_left",
    "target_points",
    "group_points",
    "chain_bonus",
    "move_cost",
    "groups",
    "longest_chain",
    "specials_earned",
    "specials_used",
    "embellishments_used",
    "knots_cleared",
    "unlocks",
)
COLUMNS = (*LABELS, "game", "seed", "status", *FIGURES)
