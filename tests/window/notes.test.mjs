import assert from 'node:assert/strict';
import { eventually, sharedWindow } from './harness/index.mjs';

const test = sharedWindow({}, (app) => app.resize(1440, 900));

const card = (app, text) => app.role('article', /note$/i, { hasText: text });
const editor = (app) => app.role('textbox', 'Note');

async function openTicket(app, ...bodies) {
  const { default_project: project } = await app.invoke('overview');
  await app.invoke('project_update', { id: project, patch: { board: { enabled: true } } });
  const { key } = await app.invoke('ticket_create', {
    project,
    ticket: { values: { title: 'Refunds' } },
  });
  const scope = { ticket: key };
  for (const body of bodies) await app.invoke('note_add', { scope, values: { body } });
  const open = () => app.go(`#/project/${project}?ticket=${key.id}`);
  await open();
  await app.role('main').text(key.id).first().visible();
  const notes = async () => (await app.invoke('note_list', { scope, limit: 100, also: [] })).notes;
  return { key, scope, open, notes };
}

async function pick(app, text, item) {
  await card(app, text).hover();
  await card(app, text).role('button', 'Note actions').click();
  await app.role('menuitem', item).click();
}

test('a note is drafted, added, checked, deleted and brought back', async (app) => {
  const { open, notes } = await openTicket(app);
  await app.role('button', 'Add a note').click();
  await app.role('button', 'Add note').click();
  await app.role('form', 'Add note').role('alert').visible();

  await editor(app).fill('Add a **regression** test');
  await app.role('checkbox', 'Checkable').click();
  await app.choose(app.role('combobox', 'Audience'), 'For AI');
  await eventually(async () => assert.match(JSON.stringify(await app.invoke('memo_list')), /ai/));
  await app.relaunch();
  await open();
  assert.equal(await editor(app).value(), 'Add a **regression** test');
  await editor(app).press('Control+Enter');
  await card(app, 'You · for AI').css('strong', { hasText: 'regression' }).visible();
  await editor(app).gone();

  await app.role('checkbox', 'Done').click();
  await eventually(async () => assert.equal((await notes())[0].done, true));

  await pick(app, 'regression', 'Delete…');
  await app.role('button', 'Delete note').click();
  await app.text('No notes yet').visible();
  assert.deepEqual(await notes(), []);

  await app.role('button', 'Undo').click();
  await card(app, 'regression').visible();
  await app.role('checkbox', 'Done').press('Control+z');
  await eventually(async () => assert.equal((await notes())[0].done, false));
});

test('a hidden note is blurred, and revealing it does not unhide it', async (app) => {
  const { notes } = await openTicket(app, 'The contract number');
  const filter = () => app.css('article .body').evaluate((body) => getComputedStyle(body).filter);
  await pick(app, 'contract', 'Hide from agents');
  await app.role('button', 'Reveal').visible();
  assert.match(await filter(), /blur/);

  await app.role('button', 'Reveal').click();
  await app.role('button', 'Blur').visible();
  assert.equal(await filter(), 'none');
  assert.equal((await notes())[0].hidden, true);

  await pick(app, 'contract', 'Unhide for agents');
  await app.text('Hidden from agents').gone();
  assert.equal((await notes())[0].hidden, false);
});

test('an edit survives a change and a deletion made elsewhere', async (app) => {
  const { scope, notes } = await openTicket(app, 'First words');
  const [{ id }] = await notes();
  await pick(app, 'First words', 'Edit');
  await editor(app).fill('My words');
  const patch = { body: 'Their words', audience: 'human' };
  await app.invoke('note_update', { scope, id, patch, base: null });
  await app.role('alert', undefined, { hasText: 'Their words' }).visible();
  assert.equal(await editor(app).value(), 'My words');
  await app.role('button', 'Keep mine').click();
  await app.role('button', 'Save note').click();
  await card(app, 'My words').text('for people').visible();

  await pick(app, 'My words', 'Edit');
  await editor(app).fill('My last words');
  await app.invoke('note_delete', { scope, id });
  await app.role('button', 'Save as new').click();
  await card(app, 'My last words').visible();
  assert.equal((await notes()).length, 1);
});

test('a long list shows its latest notes first, and new ones as they come', async (app) => {
  const bodies = Array.from({ length: 45 }, (_, place) => `Finding ${place + 1}.`);
  const { scope } = await openTicket(app, ...bodies);
  await card(app, 'Finding 45.').visible();
  assert.equal(await card(app, 'Finding').count(), 30);
  await app.role('button', 'Show 15 earlier notes').click();
  await card(app, 'Finding 1.').visible();
  await app.invoke('note_add', { scope, values: { body: 'Finding 46.' } });
  await card(app, 'Finding 46.').visible();
});

test('a note that is being edited stays in view however many follow it', async (app) => {
  const { scope } = await openTicket(app, 'The oldest');
  await pick(app, 'The oldest', 'Edit');
  await editor(app).fill('Still here');
  for (let place = 1; place <= 32; place++)
    await app.invoke('note_add', { scope, values: { body: `Finding ${place}.` } });
  await app.role('button', 'Show 2 earlier notes').visible();
  assert.equal(await editor(app).value(), 'Still here');
  await app.role('button', 'Save note').click();
  await app.role('button', 'Show 3 earlier notes').click();
  await card(app, 'Still here').visible();
});

test('a loose chat keeps notes of its own, which follow it onto a ticket', async (app) => {
  const { key, notes } = await openTicket(app, 'On the ticket');
  const session = await app.invoke('chat_start', { chat: { text: 'A loose chat' } });
  await app.go(`#/session/${session}`);
  await app.role('complementary', 'Chat notes').role('button', 'Add a note').click();
  await editor(app).fill('From the chat');
  await app.role('button', 'Add note').click();
  await card(app, 'From the chat').visible();

  await app.invoke('ticket_attach', { key, session });
  await card(app, 'On the ticket').visible();
  assert.equal((await notes()).length, 2);
  await app.role('button', 'Chat actions').click();
  await app.role('menuitem', `Detach from ${key.id}`).click();
  await card(app, 'On the ticket').gone();
  await card(app, 'From the chat').visible();
});
