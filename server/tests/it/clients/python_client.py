"""redis-py with its default settings. Arguments: a scenario and a port."""

import os
import sys

import redis

GRID = 50


def check_pipeline(pipeline, count):
    pairs = [(n % GRID, n // GRID % GRID) for n in range(count)]
    for a, b in pairs:
        pipeline.execute_command("IMPLEMENTS", f"*example.com/m.T{a}", f"example.com/m.I{b}")
    assert pipeline.execute() == [int(a % 7 == b % 7) for a, b in pairs]


def commands(client):
    ask = client.execute_command
    assert client.ping()
    assert client.info()["generation"] >= 1
    assert ask("IMPLEMENTS", "*File", "interface{ Close() error }") == 1
    assert ask("MIMPLEMENTS", "Pipe", "Reader", "Closer") == [0, 1]
    assert ask("ITAB", "*File", "ReadCloser") == [b"Close", b"Read"]
    assert ask("ITAB", "File", "Reader") is None
    assert ask("CHECK", "File", "Reader")[b"problems"][0][b"reason"] == b"pointer-receiver"
    assert ask("IMPLEMENTERS", "Reader")[b"incomplete"] is False
    assert ask("RELOAD") == b"OK"

    mixed = client.pipeline()
    mixed.execute_command("IMPLEMENTS", "Nothing", "Reader")
    mixed.execute_command("SWITCH", "Pipe", "Reader", "Closer")
    error, case = mixed.execute(raise_on_error=False)
    assert isinstance(error, redis.ResponseError) and str(error).startswith("NOTYPE ")
    assert case == 1

    check_pipeline(client.pipeline(), 1000)
    check_pipeline(client.pipeline(transaction=False), 1000)


def million_in_a_transaction(client):
    check_pipeline(client.pipeline(), 1_000_000)


def million_in_a_pipeline(client):
    check_pipeline(client.pipeline(transaction=False), 1_000_000)


scenario, port = sys.argv[1:]
password = os.environ.get("ITAB_PASSWORD")
globals()[scenario](redis.Redis(host="127.0.0.1", port=int(port), password=password))
print("passed")
