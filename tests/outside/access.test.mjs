import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { Validator } from '@seriousme/openapi-schema-validator';
import { receiver } from './harness.mjs';
import { operationsOf, shop } from './shop.mjs';

test('every route refuses no token, a revoked token, another person and API off', async (t) => {
  const chats = () => ({ s1: {} });
  const { box, api, project, document, add, board, configure } = await shop(t, {
    chats,
    personal: true,
  });
  const { url, requests } = await receiver(t);
  const button = (id, placement) => ({ id, label: id, url, placement, allow_private: true });
  const integrations = {
    api_enabled: true,
    buttons: [button('on-ticket', ''), button('on-board', 'board')],
  };
  await configure({ integrations });
  const ticket = (await add('Private title')).id;
  const note = (await api.ok('POST', `/notes?ticket_id=${ticket}`, { body: 'Private note' })).id;
  const revoked = await box.text('token', 'create', 'old');
  await box.client(revoked).ok('GET', '/ticket-events');
  await box.text('token', 'revoke', 'old');
  await box.text('person', 'add', 'Sam');

  // Deletions come last, and the ticket's last of all, so that every request can succeed in turn.
  const rank = ({ method, path }) => (method === 'delete') * (path.endsWith('{ticket}') ? 2 : 1);
  const operations = operationsOf(document).sort((a, b) => rank(a) - rank(b));
  assert.ok(operations.length >= 15);
  const requestsOf = ({ method, path, requestBody }) => {
    const button = path.startsWith('/projects') ? 'on-board' : 'on-ticket';
    const values = { project, ticket, note, button, session: 's1' };
    const filled = path.replace(/{(\w+)}/g, (_, name) => values[name] ?? assert.fail(name));
    const body = requestBody && { title: 'New', body: 'New', enabled: true, integrations };
    const scope = path.startsWith('/notes') ? `ticket_id=${ticket}` : '';
    return [scope, `${scope}&project=${project}`].map((query) => [
      method.toUpperCase(),
      `${filled}?${query}`,
      body,
    ]);
  };
  const shutOut = ({ path }) =>
    path === '/ticket-events' ? 200 : path.startsWith('/projects') ? 403 : 404;
  const tryAll = async (who, client, expected) => {
    for (const operation of operations)
      for (const request of requestsOf(operation)) {
        const { status, headers, text } = await client.send(...request);
        assert.equal(status, expected(operation), `${who}: ${request[0]} ${request[1]}: ${text}`);
        assert.equal(headers.get('www-authenticate'), status === 401 ? 'Bearer' : null);
        assert.doesNotMatch(text, /Private/);
        if (status !== 200) assert.deepEqual(Object.keys(JSON.parse(text)), ['error']);
      }
    if (expected === shutOut)
      await client.refused(404, /./, 'POST', '/notes?session_id=s1', { body: 'New' });
  };

  const before = await board('untracked=1');
  await tryAll('no token', box.client(), () => 401);
  await tryAll('revoked', box.client(revoked), () => 401);
  await tryAll('another person', box.client(await box.token('Sam')), shutOut);
  await box.text('project', 'set', project, '--no-api');
  await tryAll('API off', api, shutOut);
  await box.text('project', 'set', project, '--api');
  assert.deepEqual(await board('untracked=1'), before);
  assert.equal(requests.length, 0);
  for (const operation of operations) await api.ok(...requestsOf(operation)[0]);
});

test('the OpenAPI document is valid', async (t) => {
  const { document } = await shop(t);
  assert.deepEqual(await new Validator().validate(document), { valid: true });
  const ids = operationsOf(document).map(({ operationId }) => operationId);
  assert.equal(new Set(ids).size, ids.length);
});

test('a token is stored hashed, records its use, and acts as its person', async (t) => {
  const { box, token, me } = await shop(t);
  const sam = await box.text('person', 'add', 'Sam');
  const theirs = await box.token('sam');
  assert.match(theirs, /^sconce_pat_[0-9a-f]{32}$/);
  const used = async () => (await box.json('token', 'list')).map((row) => !!row.last_used_at);
  assert.deepEqual(await used(), [true, false]);

  const project = await box.json('project', 'set', 'Sam', '--tickets', '--api');
  const path = `/projects/${project.id}/tickets`;
  const headers = { authorization: `bEaReR ${theirs}` };
  assert.equal((await box.client().send('GET', path, undefined, headers)).body.me, sam);
  assert.equal((await box.client(token).ok('GET', path)).me, me.id);
  assert.deepEqual(await used(), [true, true]);
  const webhooks = [{ url: box.url, allow_private: true }];
  const config = [`/projects/${project.id}/ticket-config`, { integrations: { webhooks } }];
  await box.client(theirs).refused(403, /Only the owner/, 'PUT', ...config);

  for (const file of readdirSync(box.dataDir, { recursive: true }))
    if (statSync(join(box.dataDir, file)).isFile())
      assert.ok(![token, theirs].some((secret) => box.read(file).includes(secret)), file);
  await box.refused(/Several tokens/, 'token', 'revoke', 'test');
  assert.equal((await used()).length, 2);
});

test('the API is off in a new project', async (t) => {
  const { box, api } = await shop(t);
  const project = await box.text('project', 'add', 'New', '--tickets');
  await api.refused(403, /API is off/, 'GET', `/projects/${project}/tickets`);
});

test('web pages are kept out, and each listener takes only its own token', async (t) => {
  const { box, token, tickets } = await shop(t);
  const statusOf = async (url, headers, method = 'GET') => {
    const [response] = await once(get(url, { headers, method }), 'response');
    return response.resume().statusCode;
  };
  const [url, authorization] = [`${box.url}/api${tickets}`, `Bearer ${token}`];
  assert.equal(await statusOf(url, { authorization, host: 'localhost:1' }), 200);
  assert.equal(await statusOf(url, { authorization, host: 'shop.example' }), 403);
  assert.equal(await statusOf(url, { authorization, origin: 'null' }), 403);
  const inner = JSON.parse(box.read('run/instance.json'));
  assert.equal(await statusOf(url, { authorization: `Bearer ${inner.token}` }), 401);
  const command = `http://127.0.0.1:${inner.port}/command`;
  assert.equal(await statusOf(command, { authorization }, 'POST'), 401);
});
