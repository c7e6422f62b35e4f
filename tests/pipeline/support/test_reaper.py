import os
import threading

from discmax.pipeline.support.reaper import reaper


def test_a_reaper_starts_while_another_thread_changes_variables():
    is_over = threading.Event()

    def change_variables():
        names = [f"CHANGING_{each}" for each in range(300)]
        while not is_over.is_set():
            for name in names:
                os.environ[name] = "set"
                is_over.wait(0.00001)
            for name in names:
                del os.environ[name]

    thread = threading.Thread(target=change_variables)
    thread.start()
    try:
        for _ in range(1000):
            with reaper("true", "nothing") as group:
                assert os.getpgid(group) == group
    finally:
        is_over.set()
        thread.join()
