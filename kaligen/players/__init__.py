"""Bots that choose an action from what a person could see."""

from kaligen.players.player import Player
from kaligen.players.roster import load_player, load_players

__all__ = ["Player", "load_player", "load_players"]
