// Many chats through a pool of 2, each stopped, crashed or moved on the way.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually, waitFor } from '../outside/harness.mjs';
import { shop } from '../outside/shop.mjs';
import { assertTidy, dice, IS_LONG, numbers, turnsIn } from './support.mjs';

const CHATS = numbers(IS_LONG ? 200 : 6).map((number) => `chat${number}`);
const AT_ONCE = 6;
const CLI = 'acp';
// A chat may wait behind all the others that are under way.
const QUEUED = { timeout: 300_000 };

/** Undefined where the process or descriptor has gone meanwhile. */
function ofProcess(read, path) {
  try {
    return read(`/proc/${path}`, 'utf8');
  } catch (error) {
    if (!['ENOENT', 'ESRCH', 'EACCES'].includes(error.code)) throw error;
  }
}

const childrenOf = (pid) =>
  (ofProcess(fs.readdirSync, `${pid}/task`) ?? []).flatMap(
    (task) => ofProcess(fs.readFileSync, `${pid}/task/${task}/children`)?.match(/\d+/g) ?? [],
  );

const chatOf = (pid) =>
  ofProcess(fs.readFileSync, `${pid}/environ`)?.match(/SCONCE_SESSION=(\w+)/)?.[1];

/** False if it has ended already. */
function kill(pid) {
  try {
    return process.kill(Number(pid), 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
    return false;
  }
}

test(`${CHATS.length} chats get every message in order, and nothing leaks`, async (t) => {
  const everyChat = [...CHATS, 'first', 'last1', 'last2'];
  const chats = () => Object.fromEntries(everyChat.map((chat) => [chat, {}]));
  const { box, server } = await shop(t, { clis: [CLI], chats });
  await box.text('project', 'add', 'Blog', '--provider', CLI);
  await box.text('project', 'set', 'Shop', '--provider', CLI);
  await box.text('config', 'set', 'pool.max_concurrent', '2');

  const transcript = (chat) => turnsIn(box.read(`agents/sessions/${chat}/conversation.jsonl`));
  const agents = () => childrenOf(server.pid).filter(chatOf);
  // Each message once, in the order in which the model first saw it. Requests are large, so they go.
  const seen = new Set();
  function heard() {
    for (const { messages } of box.model.requests.splice(0))
      for (const { text } of messages.filter(({ role }) => role === 'user'))
        text.match(/\b\w+#\d/g)?.forEach((label) => seen.add(label));
    assert.ok(new Set(agents().map(chatOf)).size <= 2, 'More than 2 agents are running.');
    return seen;
  }
  async function send(chat, verb, number) {
    const label = `${chat}#${number}`;
    const run = box.start('chat', '--session', chat, `${verb} ${label}`);
    await waitFor(`${label} to be stored`, () =>
      transcript(chat).some(({ text }) => text.includes(label)),
    );
    return run;
  }
  const ended = (run) => waitFor(`${run.name} to end`, () => (heard(), run.ending), QUEUED);
  const hear = (label) => waitFor(`the model to get ${label}`, () => heard().has(label), QUEUED);
  async function descriptorsAtRest() {
    await box.text('config', 'set', 'pool.idle_timeout_sec', '1');
    await eventually(() => assert.deepEqual(childrenOf(server.pid), []));
    return () => fs.readdirSync(`/proc/${server.pid}/fd`).length;
  }

  const stop = (chat) => box.text('session', 'stop', chat);
  const UPSETS = {
    stop,
    async crash(chat, isHolding, runs) {
      // An agent that is not held may have answered, and made way for another, before it is seen.
      const isOver = () => !isHolding && runs.every((run) => run.ending);
      const killed = () => agents().some((pid) => chatOf(pid) === chat && kill(pid));
      await waitFor(`the agent of ${chat}`, () => killed() || isOver(), QUEUED);
    },
    async move(chat, isHolding) {
      await box.text('session', 'move', chat, '--project', 'Blog');
      if (isHolding) await stop(chat);
    },
  };

  await ended(await send('first', 'TEXT', 1));
  const descriptors = await descriptorsAtRest();
  const before = descriptors();
  await box.text('config', 'set', 'pool.idle_timeout_sec', '600');

  const tally = {};
  async function play(chat) {
    const { pick } = dice(chat);
    // Either the model is in the middle of its reply, or the chat is still queued or starting.
    const [upset, isHolding] = [pick(Object.keys(UPSETS)), pick([true, false])];
    tally[upset] = (tally[upset] ?? 0) + 1;
    const runs = [await send(chat, isHolding ? 'SLOW' : 'TEXT', 1)];
    if (isHolding) await hear(`${chat}#1`);
    runs.push(await send(chat, 'TEXT', 2));
    await UPSETS[upset](chat, isHolding, runs);
    for (const run of runs) await ended(run);
    const last = await ended(await send(chat, 'TEXT', 3));

    const [turns, labels] = [transcript(chat), numbers(3).map((number) => `${chat}#${number}`)];
    const story = JSON.stringify({ chat, upset, isHolding, last, turns }, null, 1);
    const said = turns.filter(({ role }) => role === 'user').map(({ text }) => text.slice(5));
    assert.deepEqual(said, labels, story);
    assert.ok(last.code === 0 && last.stdout.includes(labels[2]), story);
    // A turn that the CLI had begun may be cut short before the CLI calls the model.
    const mayBeUnheard = !isHolding && turns.some(({ interrupted }) => interrupted);
    const wanted = labels.filter((label) => !mayBeUnheard || heard().has(label));
    assert.deepEqual(
      [...heard()].filter((label) => labels.includes(label)),
      wanted,
      story,
    );
    tally.unheard = (tally.unheard ?? 0) + labels.length - wanted.length;
  }
  const waiting = [...CHATS];
  await Promise.all(
    numbers(AT_ONCE).map(async () => {
      while (waiting.length > 0) await play(waiting.shift());
    }),
  );

  // Both slots are free.
  const holders = await Promise.all(['last1', 'last2'].map((chat) => send(chat, 'SLOW', 1)));
  await Promise.all(['last1#1', 'last2#1'].map(hear));
  await Promise.all([...['last1', 'last2'].map(stop), ...holders.map(ended)]);

  await descriptorsAtRest();
  await eventually(() =>
    assert.ok(descriptors() <= before, `${descriptors()} descriptors, from ${before}`),
  );
  const worksInProject = (pid) => ofProcess(fs.readlinkSync, `${pid}/cwd`)?.startsWith(box.dataDir);
  const processes = () => fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  await eventually(() => assert.deepEqual(processes().filter(worksInProject), []));
  assert.deepEqual(
    fs.readdirSync(join(box.dataDir, 'run/scratch')).filter((name) => !name.startsWith('check-')),
    [],
  );
  for (const chat of everyChat) {
    const { status, pending_input = [] } = JSON.parse(
      box.read(`agents/sessions/${chat}/meta.json`),
    );
    assert.deepEqual({ chat, status, pending_input }, { chat, status: 'idle', pending_input: [] });
    assert.ok(!fs.existsSync(join(box.dataDir, `agents/sessions/${chat}/inflight.jsonl`)), chat);
  }
  assertTidy(box.dataDir);
  t.diagnostic(`${JSON.stringify(tally)}; descriptors: ${before} before, ${descriptors()} after`);
});
