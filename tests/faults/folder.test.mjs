// Folders of this format and of a later one, and names that could break one.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { receiver, REPOSITORY, sandbox } from '../outside/harness.mjs';
import { holdersOf, signature } from '../outside/secrets-support.mjs';
import { shop } from '../outside/shop.mjs';
import { contents, only, records } from './support.mjs';

// Written by the first release. Never rewrite it: a new format gets a folder of its own beside it.
const FORMAT_1 = join(REPOSITORY, 'tests/fixtures/format-1');
// The same release's, with unsent messages and a delivery that waits. Its backup lies beside it.
const WAITING = join(REPOSITORY, 'tests/fixtures/format-1-waiting');
// With landed work, a review, a runner, a device and a link to GitHub. Its backup lies beside it too.
const FORMAT_2 = join(REPOSITORY, 'tests/fixtures/format-2');

// No test here may serve such a copy, since its webhook names a port that is not the test's.
async function withFormat1(t) {
  const box = await sandbox(t);
  fs.cpSync(FORMAT_1, box.dataDir, { recursive: true });
  return box;
}

test('a folder of format 1 opens whole, and only its secrets and its format change', async (t) => {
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
  const [before, after] = [records(FORMAT_1), records(box.dataDir)];
  const meta = `agents/projects/${project.id}/meta.json`;
  const { '.gitignore': ignored, 'secrets.json': secrets } = after;
  assert.deepEqual(after, {
    ...before,
    [meta]: before[meta].replace('made-up-secret', '__stored__'),
    'settings.json': before['settings.json'].replace('"format": 1', '"format": 2'),
    'secrets.json': secrets,
    '.gitignore': ignored,
  });
  const { id, url } = webhooks[0];
  assert.deepEqual(JSON.parse(secrets), {
    ...JSON.parse(before['secrets.json']),
    webhooks: { [project.id]: [{ id, url, secret: 'made-up-secret' }] },
  });
});

/** The release left two messages unsent in the only chat. They go along with the next. */
async function assertSendsWhatWaited(box) {
  const [chat] = await box.json('session', 'list');
  const { text } = await box.json('chat', '--session', chat.id, 'Third');
  assert.match(text, /First.*Second.*Third/s);
  assert.deepEqual(await box.json('note', 'list', '--ticket', 'GH-1').then(bodies), [
    'Add an index',
  ]);
}

const bodies = (notes) => notes.map(({ body }) => body);

test('what waited in a folder of format 1 goes out, and deliveries are signed as before', async (t) => {
  const [box, inbox] = [await sandbox(t, { clis: ['claude'] }), await receiver(t)];
  fs.cpSync(WAITING, box.dataDir, { recursive: true });
  const [meta] = Object.keys(
    only(records(box.dataDir), (_, text) => text.includes('hush-signing')),
  );
  box.write(meta, box.read(meta).replace(/http:\/\/127\.0\.0\.1:\d+/, inbox.url));
  await box.serve();
  const [{ headers, raw, body }] = await inbox.got(1);
  assert.deepEqual(
    [body.ticket.id, headers.authorization, headers['x-wick-signature']],
    ['GH-1', 'Bearer hush-header', signature('hush-signing', raw)],
  );
  assert.deepEqual(holdersOf(box, 'hush-'), ['secrets.json']);
  await assertSendsWhatWaited(box);
});

test('a backup of format 1 opens whole', async (t) => {
  const box = await sandbox(t, { clis: ['claude'] });
  await box.text('restore', `${WAITING}.tar.gz`);
  const shop = (await box.json('project', 'list')).find(({ name }) => name === 'Shop');
  const [{ name, enabled, secret }] = shop.integrations.webhooks;
  assert.deepEqual([name, enabled, secret], ['Mirror', false, '']);
  assert.equal((await box.json('ticket', 'show', 'GH-1')).ticket.title, 'Export is slow');
  assert.equal(JSON.parse(box.read('settings.json')).format, 2);
  await assertSendsWhatWaited(box);
});

async function assertHoldsFormat2(box) {
  const show = (id) => box.json('ticket', 'show', id);
  const [landed, waiting, next] = [
    await show('SHOP-1'),
    await show('SHOP-2'),
    await show('SHOP-3'),
  ];
  assert.deepEqual(
    [
      landed.ticket.work.state,
      landed.ticket.work.commit.slice(0, 7),
      'archived_at' in landed.ticket,
    ],
    ['landed', '48ee600', true],
  );
  assert.deepEqual(
    [waiting.ticket.work.state, waiting.ticket.work.check.passed, bodies(waiting.notes)],
    ['review', true, ['Totals are in cents']],
  );
  assert.deepEqual([next.ticket.blocked_by, next.ticket.runner], [['SHOP-2'], 'big']);
  assert.match(await box.text('session', 'show', waiting.sessions[0].id), /The basket is there\./);
  const shop = (await box.json('project', 'list')).find(({ name }) => name === 'Shop');
  assert.deepEqual([shop.allow, shop.deny], [['make test'], ['git push *']]);
  assert.equal((await box.json('runner', 'list'))[0].command.join(' '), 'ssh big sconce worker');
  const link = await box.json('github', 'status', '--project', 'Site');
  assert.deepEqual([link.repository, link.tickets], ['acme/shop', 1]);
}

test('a folder of format 2 opens whole, and unchanged', async (t) => {
  const box = await sandbox(t);
  fs.cpSync(FORMAT_2, box.dataDir, { recursive: true });
  await assertHoldsFormat2(box);
  assert.equal((await box.json('device', 'list'))[0].name, 'Phone');
  assert.deepEqual(records(box.dataDir), records(FORMAT_2));
});

test('a backup of format 2 opens whole', async (t) => {
  const box = await sandbox(t);
  await box.text('restore', `${FORMAT_2}.tar.gz`);
  await assertHoldsFormat2(box);
});

test('a newer format is refused without a write', async (t) => {
  const box = await withFormat1(t);
  box.write('settings.json', { format: 3, people: 'Now kept elsewhere' });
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
    await box.refused(/newer Sconce \(format 3/, ...command.split(' '));
  assert.deepEqual(look(), before);
});

test('channel keys that are no file names, or differ only in case, get folders of their own', async (t) => {
  const { box, token } = await shop(t, { clis: ['codex'] });
  await box.text('channel', 'add', 'rest');
  const keys = ['team:a', 'TEAM:A', 'CON'];
  const ask = (conversation) =>
    box.client(token, '/v1').ok('POST', '/responses', {
      model: 'codex',
      input: 'Hello',
      conversation,
    });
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
