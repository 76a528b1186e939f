"""A worker process: it reads pickled requests on standard input and writes pickled replies."""

import os
import pickle
import sys
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

import cloudpickle

from dstui.workers.base import Failure

_WARM_IMPORTS = ("dstui.selection.build.fitting", "sklearn.ensemble", "sklearn.neural_network")


def _listen(source: BinaryIO, requests: "SimpleQueue[Any]") -> None:
    """The pipe ends when the parent does, however it dies; so does this process, in mid-fit."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def serve() -> None:
    source, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A learner that prints or reads must not touch the pipes.
    silence = os.open(os.devnull, os.O_RDWR)
    os.dup2(silence, 0)
    os.dup2(silence, 1)
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(source, requests), daemon=True).start()
    for module in _WARM_IMPORTS:
        import_module(module)
    job: Any = None
    while True:
        new_job, task = requests.get()
        try:
            if new_job:
                job = None
                sys.path[:], pickled = new_job
                job = pickle.loads(pickled)
            reply = cloudpickle.dumps(job(pickle.loads(task)))
        except Exception as error:
            reply = pickle.dumps(Failure(f"{type(error).__name__}: {error}"))
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    serve()
