// What the tests of the API, webhooks and the command line share.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { BUILD_DIR, waitFor } from './harness/index.mjs';
import { Program } from './harness/processes.mjs';

const { SCONCE_APP } = process.env;
export const SCONCE = resolve(join(SCONCE_APP ? dirname(SCONCE_APP) : BUILD_DIR, 'sconce'));

export const startCommand = (app, ...args) =>
  new Program(SCONCE, ['--home', app.dataDir, ...args], { HOME: app.home });

/** Gives what a program prints, once it has succeeded. */
export async function outputOf(program) {
  assert.equal((await program.ended()).code, 0, program.stderr);
  return waitFor('its output', () => program.stdout.trim() || program.stderr.trim());
}

export const sconce = (app, ...args) => outputOf(startCommand(app, ...args));

export function callApi(url, token, method, path, body) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return fetch(`${url}/api${path}`, { method, headers, body: body && JSON.stringify(body) });
}

/** A server on loopback that keeps its requests. `answer` gives `[status, json?, headers?]`. */
export async function startReceiver() {
  const receiver = { requests: [], answer: () => [200] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    receiver.requests.push({ headers: request.headers, body, json: JSON.parse(body) });
    const [status, json = {}, headers] = await receiver.answer();
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address();
  return Object.assign(receiver, {
    port,
    url: `http://127.0.0.1:${port}/hook`,
    request: (place) => waitFor(`request ${place + 1}`, () => receiver.requests[place]),
  });
}
