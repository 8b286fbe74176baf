// node-redis and ioredis with their default settings. Arguments: a scenario and a port.

const assert = require("node:assert/strict");

const GRID = 50;
const [scenario, port] = process.argv.slice(2);
const address = { host: "127.0.0.1", port: Number(port) };
const password = process.env.ITAB_PASSWORD;

const pairs = Array.from({ length: 1000 }, (_, n) => [n % GRID, Math.floor(n / GRID)]);
const lookups = pairs.map(([a, b]) => ["IMPLEMENTS", `T${a}`, `I${b}`]);
const verdicts = pairs.map(([a, b]) => Number(a % 7 === b % 7));

async function checkCommands(client, ask) {
  assert.equal(await client.ping(), "PONG");
  assert.match(await client.info(), /^cache_hits:\d+\r$/m);
  assert.equal(await ask(["IMPLEMENTS", "*File", "interface{ Close() error }"]), 1);
  assert.deepEqual(await ask(["MIMPLEMENTS", "Pipe", "Reader", "Closer"]), [0, 1]);
  assert.deepEqual(await ask(["ITAB", "*File", "ReadCloser"]), ["Close", "Read"]);
  assert.equal(await ask(["ITAB", "File", "Reader"]), null);
  assert.match(JSON.stringify(await ask(["CHECK", "File", "Reader"])), /"reason"[:,]"pointer-receiver"/);
  await assert.rejects(ask(["IMPLEMENTS", "Nothing", "Reader"]), { message: /^NOTYPE / });
  assert.deepEqual(await Promise.all(lookups.map(ask)), verdicts);
}

const scenarios = {
  async nodeRedis() {
    const client = await require("redis").createClient({ socket: address, password }).connect();
    await checkCommands(client, (command) => client.sendCommand(command));
    const queue = () => lookups.reduce((multi, command) => multi.addCommand(command), client.multi());
    assert.deepEqual(await queue().exec(), verdicts);
    assert.deepEqual(await queue().execAsPipeline(), verdicts);
    await client.close();
  },

  async ioredis() {
    const client = new (require("ioredis"))({ ...address, password });
    await checkCommands(client, (command) => client.call(...command));
    for (const batch of [client.multi(), client.pipeline()]) {
      lookups.forEach((command) => batch.call(...command));
      assert.deepEqual(await batch.exec(), verdicts.map((verdict) => [null, verdict]));
    }
    assert.equal(await client.quit(), "OK");
  },
};

scenarios[scenario]().then(() => console.log("passed"));
