import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, windowTest } from './harness/index.mjs';

const projects = (app) => app.role('region', 'Projects');
const chatIn = (area, name) => area.role('link', undefined, { hasText: name });

async function listed(app, counts) {
  for (const [name, chats] of Object.entries(counts)) {
    await projects(app).role('listitem', undefined, { hasText: name }).role('img', chats).visible();
  }
}

function contentsOf(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .map((entry) => [join(entry.parentPath, entry.name), entry.isFile()])
    .map(([path, isFile]) => [path, isFile && readFileSync(path, 'base64')]);
}

windowTest(
  'a Wick folder opens whole, with automation paused',
  { fixture: 'wick-agents' },
  async (app) => {
    await listed(app, { default: '1 chat', 'Shop Backend': '1 chat', 'Support Desk': '6 chats' });
    await app.text('Automation is paused because this data came from elsewhere').visible();
    assert.equal(await app.text('could not be read').count(), 0);

    await projects(app).role('link', 'Shop Backend').click();
    await app.role('alert', undefined, { hasText: '/home/example/code/shop' }).visible();

    await chatIn(app.role('region', 'Pinned'), 'Checkout fails').click();
    await app.role('main').text('The coupon is subtracted twice.').visible();

    await projects(app).role('link', 'Support Desk').click();
    await app.role('main').text('T-XSJW').visible();
    await app.role('tab', 'Chats').click();
    await chatIn(app.role('list', 'Pinned chats'), 'Checkout fails').visible();
    await chatIn(app.role('list', 'Chats'), 'Where is my refund').visible();

    await app.role('button', 'Settings').click();
    await app.role('combobox', 'Provider', { hasText: 'claude/work (unavailable)' }).visible();
    await app.role('button', /^Unpin Checkout fails/).click();
    await chatIn(app.role('region', 'Pinned'), 'Checkout fails').gone();
    await app.role('region', 'meta.json').text('"provider": "claude/work"').visible();

    await app.role('button', 'App settings').click();
    await app.role('tab', 'People').click();
    const unknown = app.role('group', 'unknown user');
    await app
      .role('group', 'unknown user', { hasText: 'Mira Example' })
      .role('button', 'This is me…')
      .click();
    await app.role('button', 'This is me').click();
    await unknown.role('button', 'Name…').click();
    await app.role('textbox', 'Name').type('Colleague\n');
    await app.role('group', 'Colleague', { hasText: '2 chats' }).visible();
    await app.role('group', undefined, { hasText: /You.*4 chats/s }).visible();
    await unknown.gone();
  },
);

windowTest(
  'a Wick folder with workspaces opens as projects',
  { fixture: 'wick-legacy-agents' },
  async (app) => {
    await listed(app, {
      default: '1 chat',
      scratch_2: '0 chats',
      shop: '2 chats',
      'support-desk': '2 chats',
    });
    await projects(app).role('link', 'shop').click();
    await chatIn(app.role('list', 'Chats'), 'Запусти тесты').click();
    await app.role('main').text('On it.').visible();
    await app.role('button', 'All chats').click();
    await app.role('tab', 'No project').click();
    await chatIn(app.role('list', 'No project'), 'A chat with no workspace').visible();
  },
);

windowTest('Import from Wick copies a folder and leaves it untouched', async (app) => {
  const wick = app.folder('wick');
  cpSync(new URL('../fixtures/wick-agents', import.meta.url), join(wick, 'agents'), {
    recursive: true,
  });
  writeFileSync(
    join(wick, 'config.json'),
    JSON.stringify({ providers: { claude: [{ name: 'work' }] } }),
  );
  const before = contentsOf(wick);

  await app.role('button', 'App settings').click();
  await app.role('tab', 'Import').click();
  const folder = app.role('textbox', 'Wick data folder');
  await folder.fill(app.folder('empty'));
  await app.press('Enter');
  await app.role('alert', undefined, { hasText: 'holds no Wick data' }).visible();
  assert.equal(await folder.value(), join(app.root, 'empty'));

  await app.role('button', 'Choose…').click();
  await app.screen.chooseFolder(wick);
  await eventually(async () => assert.equal(await folder.value(), wick));
  await app.role('button', 'Import').click();
  assert.match(
    await app.role('region', 'Imported').innerText(),
    /4 projects · 10 chats · .* · 1 provider instance/,
  );
  await listed(app, { 'Shop Backend': '1 chat', 'Support Desk': '6 chats' });
  await app.text('Automation is paused because this data came from elsewhere').visible();
  await app.role('tab', 'Providers').click();
  await app.role('group', 'claude/work').visible();
  assert.deepEqual(contentsOf(wick), before);
});
