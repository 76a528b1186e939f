"""What the tests of workers share."""

import sys

from sklearn.naive_bayes import GaussianNB


class Unlicensed(GaussianNB):
    def fit(self, X, y):
        sys.exit("licence key missing")


def local_cluster(**options):
    import dask
    from distributed import LocalCluster

    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}):
        return LocalCluster(**{"n_workers": 2, "threads_per_worker": 1, **options}, **addresses)
