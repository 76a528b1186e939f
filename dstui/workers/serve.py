"""A worker process: it reads pickled requests on standard input and writes pickled replies."""

import os
import pickle
import signal
import sys
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

import cloudpickle

from dstui.workers.base import Failure


def _listen(source: BinaryIO, requests: "SimpleQueue[Any]") -> None:
    """The pipe ends when the parent does, however it dies; so does this group, in mid-fit."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(0)


def serve(warm_import: str) -> None:
    pipes = os.dup(0), os.dup(1)
    source, replies = os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb")
    # A learner that prints or reads must not touch the pipes.
    silence = os.open(os.devnull, os.O_RDWR)
    os.dup2(silence, 0)
    os.dup2(silence, 1)
    if sys.platform != "win32":  # nor may a child that it forks hold them open
        os.register_at_fork(after_in_child=lambda: [os.dup2(silence, pipe) for pipe in pipes])
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(source, requests), daemon=True).start()
    import_module(warm_import)  # while the parent is still reading its table
    job: Any = None
    while True:
        new_job, task = requests.get()
        if task is None:  # the run is over, and its table may be large
            job = None
            continue
        try:
            if new_job:
                job, sys.path[:] = None, new_job[0]
                job, new_job = pickle.loads(new_job[1]), None
            reply = cloudpickle.dumps(job(pickle.loads(task)))
        except (Exception, SystemExit) as error:
            reply = pickle.dumps(Failure.of(error))
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
