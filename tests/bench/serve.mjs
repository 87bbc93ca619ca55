// `sconce serve`: reads, writes, search, rest and memory.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SCONCE } from '../outside/harness.mjs';
import { RARE_WORD } from './board.mjs';
import * as m from './measure.mjs';
import { atMost, row, under } from './report.mjs';

export const PAGE = 50;
const BULK = 500;
const IDLE_TIME = 10_000;
const QUERIES = { rare: RARE_WORD, common: 'the', prefix: 't', unspaced: '导出' };

/** Unlike the sandbox's `serve`, it does not poll for the first line. */
export async function serving(box, board, work) {
  const options = { env: box.env, stdio: ['ignore', 'pipe', 'pipe'] };
  const began = performance.now();
  const child = spawn(SCONCE, ['serve', '--port', '0'], options);
  const ended = once(child, 'exit');
  const log = text(child.stderr);
  try {
    const first = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    assert.match(first.value ?? (await log), /^listening on /);
    const client = await m.leanClient(first.value.split(' ').at(-1), board.token);
    return await work({ client, pid: child.pid, began }).finally(client.close);
  } finally {
    child.kill();
    await ended;
  }
}

/** On the largest board that takes longer than a command may. */
export const buildSearchIndex = (box, board) =>
  serving(box, board, async ({ pid }) => {
    await m.comesToRest(pid);
    await box.text('search', RARE_WORD);
  });

/** Steps through the whole board, so that old tickets, which are not watched, have their share. */
export const spread = ({ tickets }, run) => tickets[(run * 7919) % tickets.length];

async function reads(client, board) {
  const cards = `/projects/${board.project}/tickets`;
  const { tickets } = await client.json(cards);
  assert.equal(tickets.length, board.size);
  assert.ok(tickets.every((card) => card.session_rows.length === 3 && card.notes === 2));
  const get = (times, path, options) =>
    m.medianTime(times, (run) => client.send('GET', path(run), options));
  await get(2000, () => '/nothing', { status: 404 });
  return {
    bare: await get(1001, () => '/nothing', { status: 404 }),
    page: await get(1001, () => `${cards}?limit=${PAGE}`),
    ticket: await get(1001, (run) => `/tickets/${spread(board, run).id}`),
    notes: await get(1001, (run) => `/notes?session_id=${spread(board, run + 2000).sessions[0]}`),
    whole: await get(15, () => cards),
    wholeSize: (await client.send('GET', cards)).bytes / 1e6,
  };
}

async function writes(box, client, board) {
  const write = m.floor('write', box.root);
  const update = await m.medianTime(201, (run) =>
    client.send('PATCH', `/tickets/${spread(board, run).id}`, { body: { title: `Edit ${run}` } }),
  );
  const [home, away] = board.tickets.slice(-2);
  const chat = home.sessions[2];
  await m.repeat(10, (run) =>
    client.send('POST', `/notes?session_id=${chat}`, {
      body: { body: board.tickets[run].notes[0] },
    }),
  );
  const moveTo = ({ id }) => client.send('PUT', `/tickets/${id}/sessions/${chat}`);
  const move = await m.medianTime(51, (run) => moveTo(run % 2 ? home : away));
  assert.equal((await client.json(`/tickets/${away.id}`)).notes.length, 12);
  await moveTo(home);
  return { write, update, move };
}

/** Single changes are timed both as commands, like the one change, and over one REST connection. */
async function bulk(box, client, board) {
  const ids = board.tickets.slice(-BULK).map(({ id }) => id);
  const rounds = await m.repeat(5, async (round) => ({
    singly: await m.timed(() =>
      m.repeat(ids.length, (run) =>
        client.send('PATCH', `/tickets/${ids[run]}`, { body: { fields: { round: `a${round}` } } }),
      ),
    ),
    together: await m.timed(() =>
      box.text('ticket', 'edit', ...ids, '--project', board.project, '--field', `round=b${round}`),
    ),
    commands: await m.timed(() =>
      m.repeat(round === 0 ? ids.length : 0, (run) =>
        box.text('ticket', 'edit', ids[run], '--project', board.project, '--field', 'round=c'),
      ),
    ),
  }));
  const medianOf = (key) => m.median(rounds.map((times) => times[key]));
  return {
    singly: medianOf('singly'),
    together: medianOf('together'),
    commands: rounds[0].commands,
  };
}

async function searches(box) {
  const figures = { command: await m.medianTime(21, () => box.text('--version')) };
  for (const [kind, words] of Object.entries(QUERIES)) {
    assert.ok((await box.json('search', words)).length > 0, `Nothing found for ${words}`);
    figures[kind] = await m.medianTime(21, () => box.text('search', words));
  }
  return figures;
}

async function idle(pid) {
  await m.comesToRest(pid);
  const look = () => [m.procValue(pid, 'io', 'rchar'), m.cpuTime(pid)];
  const before = look();
  await sleep(IDLE_TIME);
  const [bytes, cpu] = look().map((now, at) => now - before[at]);
  return { idleReads: bytes, idleCpu: (100 * cpu) / IDLE_TIME };
}

export async function measure(box, board) {
  rmSync(join(box.dataDir, 'cache'), { recursive: true, force: true });
  const figures = await serving(box, board, async ({ client, pid }) => {
    const build = await m.timed(async () => {
      // The board is also asked for now, so that the peak holds both at once.
      await client.send('GET', `/projects/${board.project}/tickets`);
      await box.text('search', RARE_WORD);
    });
    await m.comesToRest(pid);
    return {
      build: build / 1000,
      ...(await reads(client, board)),
      ...(await searches(box)),
      ...(await writes(box, client, board)),
      ...(await idle(pid)),
      memory: m.megabytes(m.procValue(pid, 'status', 'VmHWM')),
      ...(await bulk(box, client, board)),
    };
  });
  return { ...figures, scan: m.floor('scan', box.dataDir) };
}

const quickRead = (time, { scan }, smallest) => [
  atMost((1000 * time) / scan, 1, '× SCAN / 1,000'),
  atMost(time / smallest, 2, '× the smallest board'),
];
const inWrites =
  (limit) =>
  (time, { write }) =>
    atMost(time / write, limit, '× WRITE');
const quickSearch = (time) => atMost(time, 30, 'ms');

export const rows = [
  row('SCAN', 'scan', 'ms'),
  row('WRITE', 'write', 'ms'),
  row('Bare round trip (a 404)', 'bare', 'ms'),
  row(`A board page of ${PAGE}`, 'page', 'ms', quickRead),
  row('One ticket', 'ticket', 'ms', quickRead),
  row('A chat’s notes', 'notes', 'ms', quickRead),
  row('The unpaged board', 'whole', 'ms', (time, { scan }) =>
    atMost((25 * time) / scan, 1, '× SCAN / 25'),
  ),
  row('Its size', 'wholeSize', 'MB'),
  row('Update a ticket', 'update', 'ms', inWrites(4)),
  row('Move a chat with 10 notes', 'move', 'ms', inWrites(30)),
  row(`Change ${BULK} tickets: a command for each`, 'commands', 'ms'),
  row(`Change ${BULK} tickets: a request for each`, 'singly', 'ms'),
  row(`Change ${BULK} tickets: one command`, 'together', 'ms', (time, { commands, singly }) => [
    atMost(time / commands, 0.2, '× the commands'),
    atMost(time / singly, 0.2, '× the requests'),
  ]),
  row('Idle: read', 'idleReads', 'B', (bytes) => atMost(bytes, 0, 'B')),
  row('Idle: share of a core', 'idleCpu', '%', (share) => under(share, 0.5, '%')),
  row('Peak memory', 'memory', 'MB', (peak) => atMost(peak, 90, 'MB')),
  row('Build the search index', 'build', 's'),
  row('Bare command (--version)', 'command', 'ms'),
  row('Search: a rare word', 'rare', 'ms', quickSearch),
  row('Search: a common word', 'common', 'ms', quickSearch),
  row('Search: one letter', 'prefix', 'ms', quickSearch),
  row('Search: Chinese', 'unspaced', 'ms', quickSearch),
];
