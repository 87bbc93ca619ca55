// Folders of this format and of a later one, and names that could break one.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { REPOSITORY, sandbox } from '../outside/harness.mjs';
import { shop } from '../outside/shop.mjs';
import { contents, records } from './support.mjs';

// Written by the first release. Never rewrite it: a new format gets a folder of its own beside it.
const FORMAT_1 = join(REPOSITORY, 'tests/fixtures/format-1');

// No test here may serve the copy, since its webhook names a port that is not the test's.
async function withFormat1(t) {
  const box = await sandbox(t);
  fs.cpSync(FORMAT_1, box.dataDir, { recursive: true });
  return box;
}

test('a folder of format 1 opens whole, and stays unchanged', async (t) => {
  const box = await withFormat1(t);
  const list = async (key, ...args) => (await box.json(...args)).map((item) => item[key]).sort();
  assert.equal((await box.run('person', 'list')).stderr, '');
  assert.deepEqual(await list('name', 'person', 'list'), ['Owner', 'Second Person']);
  assert.deepEqual(await list('name', 'token', 'list'), ['mirror']);
  assert.deepEqual(await list('id', 'channel', 'list'), ['telegram-1e35']);
  assert.deepEqual(await list('id', 'ticket', 'list', '--project', 'Shop'), ['GH-1', 'GH-2']);
  assert.equal(await box.text('config', 'get', 'presets.terse'), 'Be terse.');
  assert.match(
    await box.text('config', 'get', 'providers.claude/claude'),
    /EXAMPLE_SETTING +__stored__/,
  );
  const project = (await box.json('project', 'list')).find(({ name }) => name === 'Shop');
  const { webhooks, buttons } = project.integrations;
  assert.deepEqual(
    [project.permissions, webhooks[0].secret, buttons[0].label],
    ['full', '__stored__', 'Deploy'],
  );

  const { ticket, sessions } = await box.json('ticket', 'show', 'GH-1');
  assert.deepEqual(
    [ticket.status, ticket.body, ticket.fields, sessions[0].label],
    ['in_progress', 'Over a minute for 顧客 lists.', { type: 'bug' }, 'Why is it slow?'],
  );
  assert.deepEqual((await box.json('ticket', 'show', 'GH-2')).ticket.blocked_by, ['GH-1']);
  const notes = ['note', 'list', '--ticket', 'GH-1'];
  assert.deepEqual(await list('body', ...notes), ['Add an index', 'Look at the query plan']);
  assert.ok((await list('body', ...notes, '--hidden')).includes('Between us'));
  assert.match(await box.text('session', 'show', sessions[0].id), /It scans every order\./);
  const loose = (await box.json('session', 'list')).find(({ origin }) => origin === 'telegram');
  assert.deepEqual(await list('body', 'note', 'list', '--session', loose.id), [
    'Not on a ticket yet',
  ]);

  const { checks } = JSON.parse((await box.run('--json', 'doctor')).stdout);
  assert.deepEqual(
    checks.filter(({ name }) => ['file', 'project'].includes(name)),
    [],
  );
  assert.deepEqual(records(box.dataDir), records(FORMAT_1));
});

test('a newer format is refused without a write', async (t) => {
  const box = await withFormat1(t);
  box.write('settings.json', { format: 2, people: 'Now kept elsewhere' });
  const look = () => [contents(box.dataDir), fs.statSync(box.dataDir, { bigint: true }).ctimeNs];
  const before = look();
  const commands = [
    'serve --port 0',
    'ticket add A --project Shop',
    'chat Hello',
    'doctor',
    'backup b.tar.gz',
  ];
  for (const command of commands)
    await box.refused(/newer Sconce \(format 2/, ...command.split(' '));
  assert.deepEqual(look(), before);
});

test('channel keys that are no file names, or differ only in case, get folders of their own', async (t) => {
  const { box, token } = await shop(t, { clis: ['codex'] });
  await box.text('channel', 'add', 'rest');
  const keys = ['team:a', 'TEAM:A', 'CON'];
  const ask = (conversation) =>
    box
      .client(token, '/v1')
      .ok('POST', '/responses', { model: 'codex', input: 'Hello', conversation });
  await Promise.all(keys.map(ask));
  await ask('TEAM:A');
  const folders = fs.readdirSync(join(box.dataDir, 'agents/sessions'));
  assert.equal(folders.length, keys.length);
  for (const name of folders) assert.match(name, /^[0-9A-Z]{26}$/);
});

test('a chat’s title is never cut inside an emoji', async (t) => {
  const box = await sandbox(t);
  const start = 'é'.repeat(52);
  await box.run('chat', `${start}${'👨‍👩‍👧'.repeat(3)}`);
  assert.equal((await box.json('session', 'list'))[0].title, `${start}👨‍👩‍👧…`);
});
