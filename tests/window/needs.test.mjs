import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  autoResolve,
  editData,
  editTicket,
  needCard,
  patchProject,
  turnOnAutopilot,
  writeData,
} from './automation-support.mjs';
import { boardTests, shows } from './board-support.mjs';
import { createProject } from './chat-support.mjs';
import { waitFor } from './harness/index.mjs';

const test = boardTests({ clis: ['claude'] });
const entry = (app) => app.role('link', /^Needs you/);
const start = (app, chat) => app.invoke('chat_start', { chat });
const isEmpty = (app) => app.text('Nothing needs you').visible();
const asked = (app, text) =>
  app.model.requests.filter(({ messages }) => messages.some((one) => one.text.includes(text)))
    .length;

test('requests of several projects are counted, and answered in place', async (board, app) => {
  const other = await createProject(app, 'Docs');
  await start(app, { project: other.id, text: 'SHELL echo ran > ran.txt' });
  await start(app, { project: board.id, text: 'ASK Which colour? | Teal | Plum' });
  await entry(app).text('2').visible();
  await entry(app).click();
  const permission = needCard(app, 'asks for permission');
  await permission.role('link', 'Docs').visible();
  await permission.role('button', 'Allow').press('Enter');
  await waitFor('the command to run', () => existsSync(join(other.path, 'ran.txt')));
  await entry(app).text('1').visible();

  const question = needCard(app, 'has a question');
  await shows(() => question.isFocused(), true);
  await question.role('radio', /Plum/).click();
  await question.css('.answers button').first().press('Enter');
  await isEmpty(app);
});

test('a failure is retried, and answered with a reply whose draft is kept', async (board, app) => {
  await start(app, { project: board.id, text: 'FAIL 400 the roof leaks' });
  await entry(app).click();
  const card = needCard(app, 'failed.');
  await card.css('.cause', { hasText: 'the roof leaks' }).visible();
  const [{ key }] = await app.invoke('needs_list');
  await card.role('button', 'Retry').click();
  await waitFor('a second failure', async () =>
    (await app.invoke('needs_list')).some((need) => need.key !== key),
  );
  await app.reload();

  await card.role('textbox', 'Reply').fill('Try the ladder');
  await card.role('link', 'Open chat').click();
  assert.equal(await app.role('textbox', 'Message').value(), 'Try the ladder');
  await entry(app).click();
  await card.role('button', 'Send').click();
  await isEmpty(app);
  await waitFor('the reply to reach the model', () => asked(app, 'Try the ladder'));
});

test('guards are lifted in place, and a stuck run’s ticket is moved', async (board, app) => {
  const [first, second] = [await board.ticket('First'), await board.ticket('Second')];
  await editTicket(board, first, { unattended_turns: 10 });
  await board.update(second, { blocked_by: [first] });
  await patchProject(board, { budget: { daily_usd: 0, daily_tokens: 100 } });
  await turnOnAutopilot(board, 'TEXT I need the password');
  await entry(app).click();
  await needCard(app, 'is paused after 10 turns').role('button', 'Let it go on').click();

  const stuck = needCard(app, '“First” ended with');
  await stuck.text('I need the password').visible();
  await stuck.role('button', 'Move ticket').click();
  await app.css('[role^=menuitem]', { hasText: 'Done' }).click();
  await stuck.gone();
  assert.equal((await board.get(first)).status, 'done');

  const budget = needCard(app, 'has used up today’s budget');
  await budget.text('120 of 100 tokens today').visible();
  await budget.role('button', 'Change budget…').click();
  await app.role('textbox', 'Tokens a day').fill('1M');
  await app.role('button', 'Save').click();
  await needCard(app, '“Second” ended with').role('button', 'Dismiss').click();
  await isEmpty(app);
});

test('finished runs go at once, and the other kinds each by its own answer', async (board, app) => {
  const at = new Date();
  const chats = await board.chats(['One', 'Two', 'Three']);
  for (const [place, kind] of ['finished', 'finished', 'failed'].entries()) {
    const attention = { kind, text: '<img src=x> as text', at };
    await editData(app, `agents/sessions/${chats[place]}/meta.json`, { attention });
  }
  const idle = await board.ticket('Idle');
  const next = await board.ticket('Next', { blocked_by: [idle] });
  await autoResolve(board, idle);
  const broken = `agents/projects/${board.id}/tickets/T-BAD`;
  writeData(app, `${broken}/ticket.json`, '{');
  await editData(app, 'settings.json', {
    limited_until: { 'claude/claude': '2999-01-01T00:00:00Z' },
  });

  await entry(app).click();
  await entry(app).text('6').visible();
  assert.equal(await app.css('article img').count(), 0);
  await app.role('button', 'Dismiss all finished').click();
  await entry(app).text('4').visible();
  await needCard(app, '“Three” failed').role('button', 'Dismiss').click();
  await entry(app).text('3').visible();
  await needCard(app, 'usage limit').role('button', 'Try now').click();
  await entry(app).text('2').visible();
  await needCard(app, 'Auto-resolve closed').role('button', 'Confirm it is finished').click();
  await shows(async () => (await board.get(next)).ready, true);
  await needCard(app, 'cannot be read').role('button', 'Reload').click();
  await app.text('1 file still could not be read.').visible();
  rmSync(join(app.dataDir, broken), { recursive: true });
  await app.invoke('data_reload');
  await isEmpty(app);
});

test('an unknown sender is admitted in place', async (_, app) => {
  const values = { name: 'Support bot', enabled: false };
  const id = await app.invoke('channel_add', { kind: 'telegram', values });
  const knocks = [{ sender: '4242', name: 'Visitor', text: 'Let me in', at: new Date() }];
  writeData(app, `channels/${id}.json`, JSON.stringify({ knocks }));
  await app.invoke('data_reload');
  await entry(app).click();
  const card = needCard(app, 'Visitor wrote to Support bot');
  await card.text('Let me in').visible();
  await card.role('button', 'Admit').click();
  await isEmpty(app);
  assert.ok((await app.invoke('person_list')).some(({ name }) => name === 'Visitor'));
});
