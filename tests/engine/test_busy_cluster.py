from test_workers import cluster, until  # noqa: F401 - the fixture

from askew.engine import processes


def test_a_worker_says_what_it_waits_for_and_starts_once_that_is_free(cluster, caplog, monkeypatch):  # noqa: F811
    import ray

    monkeypatch.setattr(processes, "PATIENCE", 0.5)
    [process] = processes.ray_processes(cluster, 1, "cpu")
    other_job = ray.util.placement_group([{"CPU": 1}, {"CPU": 1}])
    assert other_job.wait(60)
    result = process.call(abs, -3)
    until(lambda: "it needs 1 CPU on one node" in caplog.text)
    assert not result.done()
    ray.util.remove_placement_group(other_job)
    assert result.result(60) == 3
