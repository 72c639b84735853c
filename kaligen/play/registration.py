"""Tells Gymnasium of the environment, without loading the engine."""

ENVIRONMENT_ID = "Kali-v0"


def register_environment() -> None:
    import gymnasium

    if ENVIRONMENT_ID not in gymnasium.registry:
        gymnasium.register(ENVIRONMENT_ID, entry_point="kaligen.play.gym:KaliEnv")
