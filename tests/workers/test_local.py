import operator
import time

import pytest

from kaligen.workers import open_workers


def slower_the_earlier(number):
    time.sleep((10 - number) / 500)
    return number


def test_results_come_in_the_order_of_the_tasks():
    with open_workers(4) as workers:
        assert list(workers.map(slower_the_earlier, range(10))) == list(range(10))


def test_few_tasks_are_taken_ahead():
    tasks = iter(range(1000))
    with open_workers(2) as workers:
        next(workers.map(operator.neg, tasks))
    assert next(tasks) < 10


def test_a_tasks_error_reaches_the_caller():
    with open_workers(2) as workers, pytest.raises(ValueError, match="seven"):
        list(workers.map(int, ["1", "seven"]))
