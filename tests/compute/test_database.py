import signal
import threading

import numpy as np
import pytest

from kpx_spacy.compute.database import connect, query, shared_database

TOTAL = "select sum(n) as total from rows"


def test_queries_in_a_shared_database_see_only_their_own_rows_and_leave_none(tmp_path):
    def batches():
        for _ in range(2):
            inner = query(TOTAL, [{"n": np.array([1, 2])}])
            yield {"n": np.array([inner["total"].item(), 10])}

    with shared_database(tmp_path):
        assert query(TOTAL, batches())["total"].item() == 26
        with connect() as database:
            assert database.sql("select count(*) from duckdb_tables()").fetchall() == [(0,)]
    assert not list(tmp_path.iterdir())


def test_ctrl_c_in_a_query_is_a_keyboard_interrupt(request):
    # A shell starts its background jobs with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt), connect() as database:
        timer.start()
        database.sql("select sum(hash(range)) from range(10_000_000_000)").df()
