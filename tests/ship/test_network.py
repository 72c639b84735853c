import numba
import numpy as np

from kaligen.players.network import NETWORK_FILE, STEPS, expert_table, network_value
from kaligen.ship.engine.portable.network import stored_network_value


def test_the_stored_weights_give_the_full_tables_value_at_every_count():
    @numba.njit
    def values(stored, table, features):
        return (
            stored_network_value(np.int64(stored.ctypes.data), features),
            network_value(table.ctypes.data, features),
        )

    stored, rng = np.load(NETWORK_FILE), np.random.default_rng(1)
    for feature in range(stored.shape[1] - 1):
        counts = rng.integers(0, 3, stored.shape[1] - 1).tolist()
        for counts[feature] in range(STEPS[-1] + 3):
            ours, full = values(stored, expert_table(), tuple(counts))
            assert ours == full, counts
