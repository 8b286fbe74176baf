"""Load over TLS that checks every answer. Arguments: a port and the certificate to trust.

Each client goes on until standard input ends, and then for some rounds more. A line for each
gives the ids of the processes that served it, in order. Reconnecting is redis-py's own.
"""

import os
import random
import select
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import redis

CLIENTS, GRID, LAST_ROUNDS, LONGEST_RUN = 8, 50, 10, 120
port, certificate = sys.argv[1:]
deadline = time.monotonic() + LONGEST_RUN
served = threading.Barrier(CLIENTS, lambda: print("all clients are being served", flush=True))


def ask_round(client, chance):
    pairs = [(chance.randrange(GRID), chance.randrange(GRID)) for _ in range(100)]
    pipeline = client.pipeline(transaction=chance.random() < 0.5)
    for a, b in pairs:
        pipeline.execute_command("IMPLEMENTS", f"T{a}", f"I{b}")
    *answers, info = pipeline.info("server").execute()
    assert answers == [int(a % 7 == b % 7) for a, b in pairs]
    return info["process_id"]


def keep_asking(seed):
    password = os.environ.get("ITAB_PASSWORD")
    client = redis.Redis("127.0.0.1", int(port), password=password, ssl=True, ssl_ca_certs=certificate)
    chance = random.Random(seed)
    servers = [ask_round(client, chance)]
    served.wait(LONGEST_RUN)
    while not select.select([sys.stdin], [], [], 0)[0]:
        assert time.monotonic() < deadline
        servers.append(ask_round(client, chance))
    servers += [ask_round(client, chance) for _ in range(LAST_ROUNDS)]
    return dict.fromkeys(servers)


with ThreadPoolExecutor(CLIENTS) as threads:
    for history in threads.map(keep_asking, range(CLIENTS)):
        print(*history)
