// The window while the data folder is still being read.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Board, shows } from './board-support.mjs';
import { messageBox, send } from './chat-support.mjs';
import { waitFor, windowTest } from './harness/index.mjs';

const TICKET = JSON.stringify({ title: 'Slow to read', status: 'open' });

/** Starts the app with a pipe in place of this file. Reading it lasts until `finish`. */
async function startSlowly(app, board, file, text) {
  fs.mkdirSync(dirname(file), { recursive: true });
  execFileSync('mkfifo', [file]);
  await app.start({ args: [`sconce://project/${board.id}`] });
  const pipe = await open(file, 'w');
  fs.rmSync(file);
  fs.writeFileSync(file, text);
  return { board, finish: () => pipe.writeFile(text).finally(() => pipe.close()), pipe };
}

/** Leaves the app closed. */
async function makeShop(app) {
  const values = { name: 'Shop', board: { enabled: true } };
  const board = new Board(app, (await app.invoke('project_create', { values })).id);
  await board.chats(['An old chat']);
  await app.quit();
  const folder = join(app.dataDir, 'agents/projects', board.id);
  const [meta, ticket] = [join(folder, 'meta.json'), join(folder, 'tickets/T-1/ticket.json')];
  const edit = (change) =>
    fs.writeFileSync(meta, JSON.stringify(change(JSON.parse(fs.readFileSync(meta)))));
  return { board, ticket, edit };
}

/** Relaunches on a board whose one ticket is slow to read. */
async function openSlowly(app, defaults = {}) {
  const { board, ticket, edit } = await makeShop(app);
  edit((meta) => ({ ...meta, defaults }));
  return startSlowly(app, board, ticket, TICKET);
}

// With no choice made for it, the app draws as it would for a user of this machine.
const asInstalled = { env: { WEBKIT_DISABLE_COMPOSITING_MODE: undefined } };

windowTest('projects show first, and a change waits for the rest', asInstalled, async (app) => {
  const { board, finish } = await openSlowly(app);
  const shop = app.css('nav').role('listitem', undefined, { hasText: 'Shop' });
  await shop.visible();
  await messageBox(app).fill('Written early');
  await app.evaluate((project) => {
    const ticket = { values: { title: 'Asked for early' } };
    void window.__TAURI_INTERNALS__.invoke('ticket_create', {
      project,
      ticket,
    });
  }, board.id);
  assert.equal(await shop.role('img').count(), 0, 'No count is known yet.');
  assert.deepEqual(await app.css('button.title').texts(), []);

  await finish();
  await shows(() => board.titles('Open'), ['Slow to read', 'Asked for early']);
  await shop.role('img', '1 chat').visible();
  assert.equal(await messageBox(app).value(), 'Written early');
});

windowTest('a large folder shows its cards before its chats have been read', async (app) => {
  const { board, ticket, edit } = await makeShop(app);
  // Counting autopilot's runs needs every chat too.
  edit((meta) => ({ ...meta, ticket: { ...meta.ticket, autopilot: { status: 'in_progress' } } }));
  fs.mkdirSync(dirname(ticket), { recursive: true });
  fs.writeFileSync(ticket, JSON.stringify({ ...JSON.parse(TICKET), sessions: ['queued'] }));
  const chats = join(app.dataDir, 'agents/sessions');
  const queued = { project_id: board.id, status: 'queued', pending_input: ['Go on'] };
  fs.mkdirSync(join(chats, 'queued'));
  fs.writeFileSync(join(chats, 'queued/meta.json'), JSON.stringify(queued));
  for (let number = 0; number < 2001; number++) fs.mkdirSync(join(chats, `empty${number}`));
  const chat = JSON.stringify({ project_id: board.id, label: 'Slow to read too' });
  const { finish } = await startSlowly(app, board, join(chats, 'slow/meta.json'), chat);

  await shows(() => board.titles('Open'), ['Slow to read']);
  const { autopilot, untracked } = await app.invoke('board_get', {
    project: board.id,
    assignee: { type: 'anyone' },
    text: null,
  });
  assert.deepEqual([autopilot.running, untracked], [null, null]);
  await board.card('T-1').text('Starting').visible();
  const shop = app.css('nav').role('listitem', undefined, { hasText: 'Shop' });
  await shop.visible();
  assert.equal(await shop.role('img').count(), 0, 'No count is known yet.');

  await finish();
  await shop.role('img', '3 chats').visible();
});

windowTest('changes that waited apply in the order asked', async (app) => {
  const { board, finish } = await openSlowly(app);
  await messageBox(app).visible();
  const titles = Array.from({ length: 30 }, (_, number) => `Title ${number}`);
  await app.evaluate(
    async (project, titles) => {
      const { invoke } = window.__TAURI_INTERNALS__;
      const key = { project, id: 'T-1' };
      // Each edit starts from the one before, so one that overtakes another is a conflict.
      const edits = titles.map((title, number) => {
        const base = { title: titles[number - 1] ?? 'Slow to read' };
        return invoke('ticket_update', { key, patch: { title }, base });
      });
      const refused = invoke('ticket_update', { key, patch: { title: '' } });
      const told = (edit) => edit.then(({ title }) => title).catch(({ code }) => code);
      void Promise.all([...edits, refused].map(told)).then((all) => (window.outcomes = all));
      // This one is answered at once, by when the others are waiting.
      await invoke('project_list');
    },
    board.id,
    titles,
  );
  await finish();
  const outcomes = await waitFor('the answers', () => app.evaluate(() => window.outcomes));
  assert.deepEqual(outcomes, [...titles, 'invalid']);
});

windowTest('a message sent early finds a provider', { clis: ['claude'] }, async (app) => {
  const { finish } = await openSlowly(app, { provider: 'claude/removed' });
  await send(app, 'Hello');
  await finish();
  await app.text('You said: Hello').visible();
});

windowTest('quitting does not wait for the reading, and keeps a draft', async (app) => {
  const { board, pipe } = await openSlowly(app);
  await messageBox(app).fill('Written early');
  const memos = () => fs.readFileSync(join(app.dataDir, 'window.json'), 'utf8');
  await waitFor('the draft to be saved', () => memos().includes('Written early'));
  assert.deepEqual(await app.quit(), { code: 0, signal: null });
  await pipe.close();

  await app.start({ args: [`sconce://project/${board.id}`] });
  await shows(() => board.titles('Open'), ['Slow to read']);
  assert.equal(await messageBox(app).value(), 'Written early');
});
