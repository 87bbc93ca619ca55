// `sconce mcp`, through the official client.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { receiver, sandbox, SCONCE } from './harness.mjs';
import { hook } from './shop.mjs';

async function connect(t, box, args, { env, cwd = box.root } = {}) {
  const client = new Client({ name: 'sconce-tests', version: '1' });
  const server = { command: SCONCE, args: ['mcp', ...args], cwd, env: { ...box.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  t.after(() => client.close());
  const attempt = (name, input = {}) => client.callTool({ name, arguments: input });
  return {
    client,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, input) {
      const { isError, content, structuredContent } = await attempt(name, input);
      assert.ok(!isError, `${name}: ${content[0].text}`);
      return structuredContent;
    },
    async refused(words, name, input) {
      const failed = ({ message }) => ({ isError: true, content: [{ text: message }] });
      const { isError, content } = await attempt(name, input).catch(failed);
      assert.ok(isError, `${name} was not refused`);
      assert.match(content[0].text, words);
    },
  };
}

test('it has an agent’s rights and the flags’ scope, while serve comes and goes', async (t) => {
  const [box, inbox] = [await sandbox(t), await receiver(t)];
  const webhooks = [hook(inbox, { events: ['ticket.note_added', 'ticket.status_changed'] })];
  const config = JSON.stringify({ integrations: { webhooks } });
  await box.text('project', 'add', 'Shop', '--tickets', '--ticket-config', config);
  const ticket = await box.text('ticket', 'add', 'A', '--project', 'Shop');
  const hidden = await box.text('note', 'add', 'SECRET', '--hidden', '--ticket', ticket);
  const agent = await connect(t, box, ['--ticket', ticket]);
  assert.match(agent.client.getInstructions(), new RegExp(ticket));
  const names = await agent.names();
  assert.ok(names.includes('ticket_get') && !names.includes('notes_delete'));

  await agent.call('notes_add', { body: 'Alone' });
  const server = await box.serve();
  await agent.call('ticket_update', { status: 'done' });
  for (const { body } of await inbox.got(2)) assert.equal(body.actor.type, 'agent');
  await server.kill();
  assert.equal((await agent.call('ticket_get')).status, 'done');
  assert.deepEqual(
    (await agent.call('notes_list')).notes.map(({ body }) => body),
    ['Alone'],
  );
  assert.ok(!JSON.stringify(await agent.call('ticket_settings_get')).includes(inbox.url));
  await agent.refused(/no note/, 'notes_update', { note_id: hidden, body: 'Changed' });
  await agent.refused(/off/, 'notes_delete', { note_id: hidden });
  await agent.refused(/session_id/, 'ticket_attach_session', { ticket_id: ticket });
});

test('its project comes from the flag or the folder, or else from each call', async (t) => {
  const box = await sandbox(t);
  const cwd = box.folder('shop');
  const id = await box.text('project', 'add', 'Shop', '--tickets', '--path', cwd);
  for (const agent of [
    await connect(t, box, ['--project', 'Shop']),
    await connect(t, box, [], { cwd }),
  ])
    assert.equal((await agent.call('ticket_create', { title: 'A' })).project_id, id);
  const lost = await connect(t, box, []);
  assert.match(lost.client.getInstructions(), new RegExp(`${id} \\(Shop\\)`));
  await lost.refused(/project_id/, 'ticket_list');
  assert.equal((await lost.call('ticket_list', { project_id: id })).tickets.length, 2);
  await box.refused(/nope/, 'mcp', '--project', 'nope');
});

test('inside a chat it has no tools', async (t) => {
  const agent = await connect(t, await sandbox(t), [], { env: { SCONCE_SESSION: 's1' } });
  assert.deepEqual(await agent.names(), []);
  await agent.refused(/already/, 'ticket_list');
});
