// A served board, and a REST client that holds every answer against the OpenAPI document.
import assert from 'node:assert/strict';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { sandbox } from './harness.mjs';

export function operationsOf(document) {
  return Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, rest]) => ({ ...rest, path, method })),
  );
}

function checking(client, document) {
  const formats = { uint: true, uint16: true, uint32: true, uint64: true };
  const ajv = addFormats(new Ajv({ strict: false, formats })).addSchema(document, 'api');
  const check = (method, url, part, value) => {
    const fits = (path) => new RegExp(`^${path.replace(/{\w+}/g, '[^/?]+')}(\\?|$)`).test(url);
    const path = Object.keys(document.paths).find(fits).replaceAll('/', '~1');
    const at = `api#/paths/${encodeURI(path)}/${method.toLowerCase()}/${part}`;
    const validate = ajv.getSchema(`${at}/content/application~1json/schema`);
    assert.ok(validate(value), `${method} ${url} ${part}: ${ajv.errorsText(validate.errors)}`);
  };
  const ok = async (method, url, body) => {
    const answer = await client.ok(method, url, body);
    if (body?.constructor === Object) check(method, url, 'requestBody', body);
    check(method, url, 'responses/200', answer);
    return answer;
  };
  return { ...client, ok };
}

/** `chats` maps the ids of chats in the project to keys of their meta.json. `personal` makes it the owner's alone. */
export async function shop(t, { chats = () => ({}), personal, ...options } = {}) {
  const box = await sandbox(t, options);
  const which = personal ? ['set', 'Personal'] : ['add', 'Shop'];
  const project = (await box.json('project', ...which, '--tickets', '--api')).id;
  const [me] = await box.json('person', 'list');
  for (const [id, meta] of Object.entries(chats(me))) box.seedChat(id, project, meta);
  const token = await box.token();
  const server = await box.serve();
  const document = await box.client(token).ok('GET', '/openapi.json');
  const api = checking(box.client(token), document);
  const tickets = `/projects/${project}/tickets`;
  return {
    ...{ box, project, me, token, server, document, api, tickets },
    add: (title, rest) => api.ok('POST', tickets, { title, ...rest }),
    board: (query = '') => api.ok('GET', `${tickets}?${query}`),
    configure: ({ integrations, ...rest }) =>
      api.ok('PUT', `/projects/${project}/ticket-config`, {
        enabled: true,
        ...rest,
        integrations: { api_enabled: true, ...integrations },
      }),
  };
}

/** A webhook to a receiver of the harness. */
export const hook = ({ url }, rest) => ({ url, enabled: true, allow_private: true, ...rest });
