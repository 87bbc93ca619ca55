import assert from 'node:assert/strict';
import { eventually, sharedWindow } from './harness/index.mjs';

const test = sharedWindow({}, (app) => app.resize(1440, 900));

async function openSettings(app, name, board = { enabled: true }) {
  const { id } = await app.invoke('project_create', { values: { name, board } });
  const open = () => app.go(`#/project/${id}/settings?section=tickets`);
  await open();
  await app.role('main').role('link', new RegExp(name)).visible();
  return { id, open, saved: async () => (await app.invoke('project_get', { id })).board };
}

async function save(section) {
  await section.role('button', 'Save').click();
  await section.role('button', 'Save').gone();
}

const keys = (items) => items.map(({ key }) => key).join(' ');

test('columns are reordered by drag and by keys, relabelled, added and finished', async (app) => {
  const { saved } = await openSettings(app, 'Stages', {});
  await app.role('switch', 'Use tickets in this project').click();
  const columns = app.role('region', 'Columns');
  const row = (name) => columns.role('listitem', name);

  await row('Waiting').css('.grip').dragTo(row('Open'));
  await columns.role('button', 'Move Open down').press('Enter');
  assert.ok(await columns.role('button', 'Move Open down').isFocused());
  await app.press('Enter');
  await row('Open').label('Label').fill('Triage');
  await columns.role('button', 'Add column').click();
  await app.type('Shipped out');
  await row('Shipped out').role('radio').click();
  await save(columns);

  const board = await saved();
  assert.equal(keys(board.columns), 'waiting in_progress done open shipped_out');
  assert.equal(board.columns[3].label, 'Triage');
  assert.equal(keys(board.columns.filter(({ terminal }) => terminal)), 'shipped_out');
});

test('a column that holds tickets is not removed, nor lost in a reset', async (app) => {
  const column = (key, label, terminal = false) => ({ key, label, terminal });
  const statuses = [column('review', 'In review'), column('done', 'Done', true)];
  const { id, saved } = await openSettings(app, 'Held', { enabled: true, statuses });
  const ticket = { values: { title: 'Stuck', status: 'review' } };
  const { key } = await app.invoke('ticket_create', { project: id, ticket });
  const columns = app.role('region', 'Columns');
  const refusal = columns.role('alert', undefined, { hasText: '“In review”' });
  async function reset() {
    await columns.role('button', 'Reset to defaults').click();
    await app.role('button', 'Reset columns').click();
  }

  await columns.role('listitem', 'In review').text('1 ticket').visible();
  await columns.role('button', 'Remove In review').click();
  await columns.role('button', 'Save').click();
  await refusal.visible();
  await columns.role('button', 'Discard').click();
  await refusal.gone();
  await reset();
  await refusal.visible();
  assert.equal(keys((await saved()).columns), 'review done');

  await app.invoke('ticket_update', { key, patch: { status: 'done' }, base: null });
  await reset();
  await columns.role('listitem', 'Waiting').visible();
});

test('fields and windows keep their edits, and meet changes made elsewhere', async (app) => {
  const { id, open, saved } = await openSettings(app, 'Schema');
  const fields = app.role('region', 'Fields');
  const timers = app.role('region', 'Stale tickets');
  await fields.role('button', 'Add field').click();
  await app.type('Team');
  const team = fields.role('listitem', 'Team');
  await app.choose(team.role('combobox', 'Type'), 'Select');
  await fields.role('button', 'Save').click();
  await fields.role('alert', undefined, { hasText: 'at least one option' }).visible();
  await team.label('Add an option').type('web, mobile\nops\n');
  await team.role('checkbox', 'Card').click();

  await timers.role('textbox', 'Follow up after').fill('soon');
  await timers.role('button', 'Save').click();
  await timers.role('alert', undefined, { hasText: '“soon” is not a number' }).visible();
  await timers.role('textbox', 'Follow up after').fill('1.5');
  await app.choose(timers.role('combobox', 'Follow up after: unit'), 'hours');
  await timers.role('textbox', 'Follow-up prompt').fill('Mine');

  await app.go('#/chats');
  await timers.gone();
  const board = { followup_prompt: 'Theirs', auto_resolve_after_sec: 86_400 };
  await app.invoke('project_update', { id, patch: { board } });
  await open();
  await save(fields);
  assert.equal((await saved()).followup_after_sec, 0);
  await timers.role('button', 'Keep mine').click();
  await save(timers);

  const after = await saved();
  assert.deepEqual(after.fields.at(-1), {
    key: 'team',
    label: 'Team',
    type: 'select',
    options: ['web, mobile', 'ops'],
    required: false,
    show_on_card: true,
  });
  assert.deepEqual(
    [after.followup_after_sec, after.followup_prompt, after.auto_resolve_after_sec],
    [5400, 'Mine', 86_400],
  );
});

test('the try box shows which of the unsaved rules decides', async (app) => {
  const { saved } = await openSettings(app, 'Rules');
  const rules = app.role('region', 'Auto-create rules');
  const rule = (number) => rules.role('listitem', `rule ${number}`);
  const trial = rules.role('group', 'Try a message');
  const says = (text) =>
    eventually(async () => assert.match(await trial.role('status').innerText(), text));

  await rules.role('button', 'Add rule').click();
  await rule(1).label('Ticket title').fill('Asked: {message}');
  await trial.label('First message').fill('Just a ping');
  await says(/^Rule 1 decides: a ticket titled “Asked: Just a ping”/);

  await rules.role('button', 'Add rule').click();
  await app.choose(rule(2).role('combobox', 'Match'), 'Matches regex');
  await rule(2).label('Text to match').fill('(ping');
  await rules.role('button', 'Save').click();
  await rules.role('alert', undefined, { hasText: 'Rule 2: “(ping” is not a valid' }).visible();
  await rule(2).label('Text to match').fill('ping$');
  await rule(2).role('switch').click();
  await rules.role('button', 'Move rule 2 up').click();
  await says(/^Rule 1 decides\. It is disabled: no ticket/);
  await trial.label('First message').fill('A real fault');
  await says(/^Rule 2 decides/);
  await app.choose(rule(2).role('combobox', 'Origin'), 'Slack');
  await says(/^No rule matches/);

  assert.deepEqual((await saved()).auto_create, []);
  await save(rules);
  assert.deepEqual((await saved()).auto_create, [
    { origin: '*', channel_kind: '', match: 'regex:ping$', title: '', enabled: false },
    { origin: 'slack', channel_kind: '', match: '', title: 'Asked: {message}', enabled: true },
  ]);
});
