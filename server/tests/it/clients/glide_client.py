"""Valkey GLIDE with its default settings. Arguments: a scenario and a port."""

import os
import sys

from glide_sync import (
    Batch,
    GlideClient,
    GlideClientConfiguration,
    NodeAddress,
    RequestError,
    ServerCredentials,
)

GRID = 50


def commands(client):
    ask = client.custom_command
    assert client.ping() == b"PONG"
    assert ask(["IMPLEMENTS", "*File", "interface{ Close() error }"]) == 1
    assert ask(["ITAB", "*File", "ReadCloser"]) == [b"Close", b"Read"]
    assert ask(["CHECK", "File", "Reader"])[b"problems"][0][b"reason"] == b"pointer-receiver"
    mixed = Batch(is_atomic=False).custom_command(["IMPLEMENTS", "Nothing", "Reader"])
    [error] = client.exec(mixed, raise_on_error=False)
    assert isinstance(error, RequestError) and "NOTYPE" in str(error)

    pairs = [(n % GRID, n // GRID) for n in range(1000)]
    for is_atomic in (True, False):
        batch = Batch(is_atomic=is_atomic)
        for a, b in pairs:
            batch.custom_command(["IMPLEMENTS", f"T{a}", f"I{b}"])
        assert client.exec(batch, raise_on_error=True) == [int(a % 7 == b % 7) for a, b in pairs]


scenario, port = sys.argv[1:]
password = os.environ.get("ITAB_PASSWORD")
configuration = GlideClientConfiguration(
    [NodeAddress("127.0.0.1", int(port))],
    credentials=ServerCredentials(password) if password else None,
    # The default of 250 ms would make this a test of how busy the machine is.
    request_timeout=60_000,
)
globals()[scenario](GlideClient.create(configuration))
print("passed")
