// Everyday operations after a year of use, each beside the same in a fresh folder that shows the same.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { listening } from '../browser/harness/web.mjs';
import * as m from './measure.mjs';
import { atMost, row, under } from './report.mjs';
import { PAGE, serving } from './serve.mjs';
import { pairedCookie } from './web.mjs';
import { FRESH, makeFolder, YEAR } from './year-folder.mjs';

const ROUNDS = { call: 101, command: 11, turn: 7, start: 5, idle: 3 };
const IDLE_TIME = 3000;

export const counted = 'landed tickets';

const board = ({ project }) => `/projects/${project}/tickets?limit=${PAGE}`;
const keyOf = ({ project, busy }) => ({ project, id: busy.id });
const scopeOf = (side) => ({ ticket: keyOf(side) });
const first = (limit) => ({ offset: 0, limit });
const inProject = (side, ...words) => side.box.text(...words, '--project', side.project);

/** By their rows' names. Each gets a side and the round. */
const CALLS = {
  'A board page, by REST': (side) => side.client.send('GET', board(side)),
  async 'A board page, as the page gets it'({ call, project }) {
    const query = { project, assignee: { type: 'anyone' } };
    const sort = { by: { type: 'created' }, descending: true };
    await call('board_get', query);
    await call('board_cards', { ...query, status: 'open', slice: first(PAGE), sort });
  },
  'A write that the dead webhook is to hear of': ({ client, open }, round) =>
    client.send('PATCH', `/tickets/${open[round % 10].id}`, { body: { title: `Title ${round}` } }),
  'The busy ticket: open it': (side) => side.call('ticket_get', { key: keyOf(side) }),
  'The busy ticket: its latest notes': (side) =>
    side.call('note_list', { scope: scopeOf(side), limit: 30, also: [] }),
  'The busy ticket: its history': (side) =>
    side.call('ticket_history', { key: keyOf(side), slice: first(15) }),
  'The busy ticket: edit it': (side, round) =>
    side.call('ticket_update', { key: keyOf(side), patch: { title: `Title ${round}` } }),
  'The busy ticket: add a note': (side) =>
    side.call('note_add', { scope: scopeOf(side), values: { body: 'A finding' } }),
  'The busy ticket: add a note by REST': ({ client, busy }) =>
    client.send('POST', `/notes?ticket_id=${busy.id}`, { body: { body: 'A finding' } }),
  'A long chat: open it': (side) => openChat(side, side.busy.sessions[0]),
};

async function openChat({ call }, id) {
  await call('chat_get', { id });
  await call('transcript_get', { id, limit: PAGE });
}

async function turn({ box }, text, ...where) {
  const began = performance.now();
  const { time: word, run } = await m.untilPrinted(/First/, () =>
    box.start('chat', ...where, text),
  );
  assert.equal((await run.ended()).code, 0);
  return { word, whole: performance.now() - began };
}

async function inLongChat(side, round) {
  const { box, busy, call } = side;
  const [id, word] = [busy.sessions[0], `zeppelin${round}`];
  const said = await turn(side, `TEXT First ${word}`, '--session', id);
  const search = await m.timed(async () => assert.ok((await box.json('search', word)).length > 0));
  const edit = await turn(side, 'Edit', '--session', id);
  const subject = { type: 'ticket', key: keyOf(side) };
  const changes = await m.timed(() => call('diff_get', { subject, scope: { type: 'all' } }));
  return {
    word: said.word,
    end: said.whole,
    search,
    checkpoints: edit.whole,
    changes,
  };
}

async function newAgent(side) {
  const script = 'TEXT First\nTOOL ticket_get {}\nTOOL notes_list {}\nTEXT Last';
  const { word, whole } = await turn(
    side,
    script,
    '--project',
    side.project,
    '--ticket',
    side.busy.id,
  );
  const { system, messages, tools } = side.box.model.requests.at(-1);
  assert.match(JSON.stringify(messages), /next_offset/);
  return {
    agentWord: word,
    agentEnd: whole,
    sent: JSON.stringify([system, messages, tools]).length / 1000,
  };
}

async function landing(side) {
  const { id } = await side.box.json('ticket', 'add', 'Edit', '--project', side.project);
  const until = async (holds) => {
    for (let work; !((work = side.workOf(id)) && holds(work)); await sleep(2))
      assert.equal(work?.setback, undefined);
  };
  const worktree = await m.timed(async () => {
    await side.box.text('ticket', 'start', id);
    await until((work) => work.place?.is_set_up);
  });
  await until((work) => work.files === 1);
  await m.comesToRest(side.pid);
  const land = await m.timed(() => side.box.text('ticket', 'land', id));
  assert.ok(side.workOf(id).commit);
  return { worktree, land };
}

/** Has `serve` running on each side, with `client` for REST and `call` for the page's commands. */
function withServers([side, ...rest], work) {
  if (!side) return work();
  return serving(side.box, side, async (server) => {
    const { origin, port } = side.web;
    await listening(port);
    side.cookie ??= await pairedCookie(side.web);
    const { cookie } = side;
    const headers = {
      host: `127.0.0.1:${port}`,
      origin,
      cookie,
      'content-type': 'application/json',
    };
    await m.comesToRest(server.pid);
    const connect = () => m.leanClient(origin, null, { base: '/call', headers });
    let page = await connect();
    async function call(name, body) {
      // The server ends a connection that has been quiet for a while.
      if (page.isClosed()) page = await connect();
      return page.send('POST', `/${name}`, { body });
    }
    Object.assign(side, server, { call });
    return withServers(rest, work).finally(() => page.close());
  });
}

/** The daily clean-up, a minute after the start, may fall into one round. */
async function idle({ pid }) {
  const used = () => [m.procValue(pid, 'io', 'rchar'), m.cpuTime(pid)];
  const before = used();
  await sleep(IDLE_TIME);
  const [read, cpu] = used().map((now, place) => now - before[place]);
  return { idleRead: read / 1000, idleShare: (100 * cpu) / IDLE_TIME };
}

async function compare(sides) {
  const figures = { fresh: {}, year: {} };
  /** The sides take turns to go first. `work` gives figures by name, of which the medians are kept. */
  async function inTurns(rounds, work) {
    const all = { fresh: [], year: [] };
    for (let round = 0; round < rounds; round++)
      for (const side of round % 2 ? sides.toReversed() : sides)
        all[side.name].push(await work(side, round));
    for (const [name, runs] of Object.entries(all))
      for (const key of Object.keys(runs[0]))
        figures[name][key] = m.median(runs.map((run) => run[key]));
  }
  const time = (what, rounds, work) =>
    inTurns(rounds, async (...on) => ({ [what]: await m.timed(() => work(...on)) }));

  // The first start builds the search index.
  await withServers(sides, async () => {
    for (const { box, client, sizes, ...side } of sides) {
      assert.ok((await box.json('search', 'the')).length > 0);
      assert.equal((await client.json(board(side))).tickets[1].notes, sizes.notes);
    }
  });
  await inTurns(ROUNDS.start, (side) =>
    serving(side.box, side, async ({ client, began }) => {
      await client.send('GET', board(side));
      return { start: performance.now() - began };
    }),
  );
  await time('show', ROUNDS.start, (side) => inProject(side, 'ticket', 'show', side.open[0].id));
  await withServers(sides, async () => {
    for (const side of sides) await openChat(side, side.open[0].sessions[0]);
    await time('firstOpening', sides[0].busy.sessions.length, (side, round) =>
      openChat(side, side.busy.sessions[round]),
    );
    for (const [what, work] of Object.entries(CALLS)) await time(what, ROUNDS.call, work);
    await time('noteCommand', ROUNDS.command, (side) =>
      inProject(side, 'note', 'add', '--ticket', side.busy.id, 'A finding'),
    );
    const since = new Date();
    await inTurns(ROUNDS.turn, inLongChat);
    await inTurns(ROUNDS.turn, newAgent);
    await inTurns(ROUNDS.start, landing);
    await time('needs', ROUNDS.call, ({ call }) => call('needs_inbox', { since }));
    await inTurns(ROUNDS.idle, idle);
  });
  return figures;
}

export async function measure() {
  const cleanUps = [];
  const t = { after: (work) => cleanUps.push(work) };
  try {
    const sides = [
      Object.assign(await makeFolder(t, FRESH), { name: 'fresh' }),
      Object.assign(await makeFolder(t, YEAR), { name: 'year' }),
    ];
    const { fresh, year } = await compare(sides);
    return { size: YEAR.landed, ...year, fresh };
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

const besideFresh = (what, key, unit = 'ms') =>
  row(what, key, unit, (value, { fresh }) =>
    atMost(value / fresh[key], 2, `× ${Number(fresh[key].toPrecision(3))} ${unit} when fresh`),
  );

export const rows = [
  besideFresh('A start, to the first board page', 'start'),
  besideFresh('With no `serve`: ticket show, of a plain ticket', 'show'),
  ...Object.keys(CALLS).map((what) => besideFresh(what, what)),
  besideFresh('A long chat: its first opening after a start', 'firstOpening'),
  besideFresh('A long chat: the first word of a turn', 'word'),
  besideFresh('A long chat: the end of that turn', 'end'),
  besideFresh('A long chat: a search for what was just said', 'search'),
  besideFresh('A long chat: a turn that makes a file, with its checkpoints', 'checkpoints'),
  besideFresh('The busy ticket: its changes', 'changes'),
  besideFresh('The busy ticket: `sconce note add`', 'noteCommand'),
  besideFresh('A new chat on the busy ticket: its first word', 'agentWord'),
  besideFresh('The same, until it has read the ticket and its notes', 'agentEnd'),
  besideFresh('What the model was sent by then', 'sent', 'kB'),
  besideFresh('A new ticket’s worktree', 'worktree'),
  besideFresh('Landing it', 'land'),
  besideFresh('Needs you, with the tally of all that', 'needs'),
  row('Idle: read', 'idleRead', 'kB', (read) => atMost(read, 0, 'kB')),
  row('Idle: share of a core', 'idleShare', '%', (share) => under(share, 0.5, '%')),
];
