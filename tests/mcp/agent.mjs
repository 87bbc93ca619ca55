// The official MCP client, speaking to the running app with the token of a real, running agent.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { waitFor } from '../window/harness/index.mjs';

function serversGivenToAgents(app) {
  const scratch = join(app.dataDir, 'run/scratch');
  const files = existsSync(scratch)
    ? readdirSync(scratch).map((name) => join(scratch, name, 'mcp.json'))
    : [];
  return files
    .filter(existsSync)
    .map((file) => JSON.parse(readFileSync(file, 'utf8')).mcpServers.sconce);
}

/** Starts a chat whose turn does not end, in a new project with one ticket. Only one may run at a time. */
export async function startAgent(app) {
  const values = { name: 'Shop', board: { enabled: true } };
  const project = (await app.invoke('project_create', { values })).id;
  const { key } = await app.invoke('ticket_create', {
    project,
    ticket: { values: { title: 'Fix the retry' } },
  });
  const chat = await app.invoke('chat_start', {
    chat: { project, ticket: key.id, text: 'SLOW holding on' },
  });
  await waitFor(
    'the turn',
    async () => (await app.invoke('chat_get', { id: chat })).activity.state === 'working',
  );

  const [{ url, headers }] = serversGivenToAgents(app);
  const client = new Client({ name: 'sconce-tests', version: '1' });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  );
  return {
    project,
    key,
    chat,
    url,
    headers,
    client,
    async call(name, input = {}) {
      const result = await client.callTool({ name, arguments: input });
      assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
      assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
      return result.structuredContent;
    },
    async refused(name, input, words) {
      const result = await client.callTool({ name, arguments: input });
      assert.ok(result.isError, `${name} took ${JSON.stringify(input)}`);
      assert.match(result.content[0].text, words);
    },
    async end() {
      await client.close();
      await app.invoke('agent_end', { id: chat });
      await waitFor(
        'the agent to end',
        async () => !(await app.invoke('chat_get', { id: chat })).has_process,
      );
    },
  };
}
