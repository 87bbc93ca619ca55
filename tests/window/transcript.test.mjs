import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { reachesEnd, transcriptOf } from './chat-support.mjs';
import { eventually, sharedWindow } from './harness/index.mjs';

const TRACED = '91460c54-02c0-432c-ba0c-e69a5a658e93';
const LONG = '688d40dc-97ea-4506-8e7f-fc0a61d9ee84';
const LOUD = '3e4ca75e-d91d-4ae2-a110-d45bec80dbc1';
const FOLLOWED_UP = 'telegram-tg--1001000000001';
const LOOSE = 'd5c84f39-b5d3-402d-9621-37c88174f6ee';

function addTurns(app, chat, turns) {
  const lines = turns.map((turn, place) => {
    const ts = new Date(Date.UTC(2026, 11, 25, 18, 0, place)).toISOString();
    return `${JSON.stringify({ ts, ...turn })}\n`;
  });
  appendFileSync(join(app.dataDir, 'agents/sessions', chat, 'conversation.jsonl'), lines.join(''));
}

function before(app) {
  const numbered = (length, make) => Array.from({ length }, (_, place) => make(place + 1));
  addTurns(
    app,
    LONG,
    numbered(70, (number) => ({ role: 'user', text: `Message ${number}.` })),
  );
  const call = { tool_use_id: 'call', at: '2026-12-25T18:00:00Z' };
  const events = [
    { ...call, type: 'tool_use', tool_name: 'Bash', tool_input: '{"command": "cat big.log"}' },
    { ...call, type: 'tool_result', text: numbered(10_000, (line) => `line ${line}.`).join('\n') },
  ];
  addTurns(app, LOUD, [
    { role: 'user', text: '<b>Show</b> the *log*' },
    { role: 'assistant', text: 'It is long.', events },
  ]);
  addTurns(app, FOLLOWED_UP, [{ role: 'assistant', text: '[silent] Nothing to do.' }]);
}

const test = sharedWindow({ fixture: 'wick-agents', before }, (app) => app.resize(1440, 900));

test('a chat from Wick shows its thinking and tool calls as rows that open', async (app) => {
  await app.go(`#/session/${TRACED}`);
  const reply = transcriptOf(app).role('article', 'Reply', { hasText: 'Two orders.' });
  await reply.css('summary', { hasText: 'Look first.' }).visible();
  assert.equal(await reply.role('group', 'Output').count(), 0);
  await reply.css('summary', { hasText: 'wc -l data/orders.csv' }).click();
  assert.equal((await reply.role('group', 'Output').innerText()).trim(), '3 data/orders.csv');
});

test('10,000 lines of output are clipped, and drawn only near the view when whole', async (app) => {
  await app.go(`#/session/${LOUD}`);
  const view = transcriptOf(app);
  await view.text('<b>Show</b> the *log*').visible();
  await view.css('summary', { hasText: 'cat big.log' }).click();
  await view.text('line 1.').visible();
  assert.equal(await view.text('line 5000.').count(), 0);

  await app.role('button', 'Show all').click();
  await app.role('button', 'Copy output').visible();
  const output = view.role('list', 'Output');
  await eventually(async () => {
    await output.evaluate((list) => void (list.scrollTop = list.scrollHeight));
    assert.match(await output.innerText(), /line 10000\./);
  });
  assert.ok((await output.innerText()).match(/line/g).length < 500);
});

test('earlier messages load above without moving the view', async (app) => {
  await app.go(`#/session/${LONG}`);
  const view = transcriptOf(app);
  await view.text('Message 70.').visible();
  assert.equal(await view.role('article').count(), 40);

  await reachesEnd(view);
  await view.evaluate((el) => void (el.scrollTop = 0));
  const first = view.text('Message 31.');
  const { y } = await first.box();
  await app.role('button', 'Show earlier messages').click();
  await view.text('Second try at the coupon bug').visible();
  assert.equal(await view.role('article').count(), 72);
  assert.ok(Math.abs((await first.box()).y - y) < 2);
  await app.role('button', 'Show earlier messages').gone();
});

test('a follow-up is from Sconce, and a silent reply is marked', async (app) => {
  await app.go(`#/session/${FOLLOWED_UP}`);
  const view = transcriptOf(app);
  await view.text('From Telegram').visible();
  await view.role('article', 'Follow-up from Sconce').css('summary').click();
  await view.text('nobody has touched this ticket').visible();
  const reply = await view.role('article', 'Reply').last().innerText();
  assert.match(reply, /^Nothing to do\.\s+Silent\s*$/);
});

test('the rail gives way in a narrow window', async (app) => {
  await app.go(`#/session/${TRACED}`);
  const rail = app.role('complementary', 'Ticket and notes');
  await rail.text('T-XSJW').visible();
  await app.resize(900, 600);
  await rail.gone();
  await app.role('button', 'Ticket and notes').click();
  await rail.role('combobox', 'Status').visible();
});

test('the header renames, makes a ticket, jumps, archives and deletes', async (app) => {
  const chat = () => app.invoke('chat_get', { id: LOOSE });
  async function pick(...items) {
    await app.role('button', 'Chat actions').click();
    for (const item of items) await app.role('menuitem', item).click();
  }
  const { id: project } = await app.invoke('project_create', { values: { name: 'Desk' } });
  await app.invoke('chat_edit', { id: LOOSE, edit: { set: 'project', to: project } });
  await app.go(`#/session/${LOOSE}`);

  await pick('Rename');
  await app.role('textbox', 'Chat title').fill('退款 🧾');
  await app.press('Enter');
  await app.role('heading', '退款 🧾').visible();

  await app.role('button', 'Chat actions').click();
  await app.role('menuitem', 'Rename').visible();
  assert.equal(await app.role('menuitem', /^Go to/).count(), 0);
  await app.invoke('project_update', { id: project, patch: { board: { enabled: true } } });
  await app.role('menuitem', 'Go to the board').visible();
  await app.press('Escape');

  await pick('New ticket from this chat', 'Waiting');
  await app.role('combobox', 'Status', { hasText: 'Waiting' }).visible();
  const { ticket } = await chat();
  await pick(`Go to ticket ${ticket}`);
  await eventually(async () => assert.ok((await app.url()).endsWith(`?ticket=${ticket}`)));
  await app.role('button', 'Back').click();

  await pick('Archive');
  await app.role('button', 'Unarchive').click();
  await eventually(async () => assert.equal((await chat()).archived, false));

  await pick('Delete…');
  await app.role('dialog').text(`Its notes stay on ${ticket}`).visible();
  await app.role('button', 'Delete chat').click();
  await app.role('heading', /Desk/, { level: 1 }).visible();
  await app.go(`#/session/${LOOSE}`);
  await app.text('This chat is not here').visible();
});
