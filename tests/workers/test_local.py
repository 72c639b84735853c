import operator
import threading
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


def test_tasks_that_nobody_waits_for_are_dropped():
    begun, go_on = [], threading.Event()

    def work(number):
        begun.append(number)
        return number == 0 or go_on.wait(60)

    with open_workers(1) as workers:
        results = workers.map(work, range(10))
        next(results)
        results.close()
        go_on.set()
        assert list(workers.map(operator.neg, [1])) == [-1]
    assert begun in ([0], [0, 1])
