// The `sconce` command in a world of its own: an empty environment, a fresh HOME and data folder, and
// a PATH whose only agent CLIs are the pinned ones, which talk to the scripted model.
//
//   const box = await sandbox(t, { clis: ['claude'] });      // `t` cleans up; for a whole file, `{ after }`
//   const project = await box.text('project', 'add', 'Shop', '--tickets', '--api');
//   const server = await box.serve();
//   const board = await box.client(await box.token()).ok('GET', `/projects/${project}/tickets`);
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { startScriptedModel } from '../scripted-model/server.mjs';
import { addScriptedAgent, isolatedEnvironment } from '../window/harness/environment.mjs';
import { Hopeless, PATIENCE, waitFor } from '../window/harness/wait.mjs';

export { eventually, waitFor } from '../window/harness/wait.mjs';

const IS_WINDOWS = process.platform === 'win32';

/** Options for a test that runs under Wine too. */
export const NEEDS_GIT = {
  skip: process.env.SCONCE_UNDER_WINE && 'the Wine step has no git for Windows',
};
export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const SCONCE = resolve(
  process.env.SCONCE_CLI ??
    join(
      process.env.SCONCE_BUILD_DIR ?? join(REPOSITORY, 'target/debug'),
      IS_WINDOWS ? 'sconce.exe' : 'sconce',
    ),
);

/** A running program, whose output grows as it comes. */
class Run {
  stdout = '';
  stderr = '';
  /** `{code, signal, stdout, stderr}` once it has ended. */
  ending;
  #child;
  #closed;

  constructor(file, args, { input, ...options }) {
    this.name = [file, ...args].join(' ').slice(0, 200);
    this.#child = spawn(file, args, options);
    this.pid = this.#child.pid;
    this.#child.stdin.on('error', () => {}).end(input);
    for (const stream of ['stdout', 'stderr'])
      this.#child[stream].setEncoding('utf8').on('data', (text) => (this[stream] += text));
    // On Windows, a program that it was starting as it ended keeps its pipes open.
    const closePipes = () => this.#child.stdio.forEach((pipe) => pipe.destroy());
    if (IS_WINDOWS) this.#child.on('exit', () => setTimeout(closePipes, 10_000).unref());
    this.#closed = once(this.#child, 'close').then(
      ([code, signal]) =>
        (this.ending = { code, signal, stdout: this.stdout, stderr: this.stderr }),
    );
  }

  /** Waits for the pattern on `stream`, and gives the match. */
  prints(pattern, stream = 'stdout') {
    return waitFor(`${this.name} to print ${pattern}`, () => {
      const match = pattern.exec(this[stream]);
      if (match) return match;
      const seen = `${this.name} did not print ${pattern}:\n${this.stdout}\n${this.stderr}`;
      throw this.ending ? new Hopeless(seen) : new Error(seen);
    });
  }

  /** Calls `listener` as soon as `stdout` has grown. */
  onOutput(listener) {
    this.#child.stdout.on('data', listener);
  }

  async ended() {
    const overdue = setTimeout(() => this.#child.kill('SIGKILL'), 4 * PATIENCE);
    return this.#closed.finally(() => clearTimeout(overdue));
  }

  stop(signal = 'SIGTERM') {
    this.#child.kill(signal);
    return this.ended();
  }

  kill() {
    return this.stop('SIGKILL');
  }
}

class Sandbox {
  /** Of the latest `serve`. */
  url;
  runs = [];

  constructor(root, env, model) {
    Object.assign(this, { root, env, model, dataDir: join(env.HOME, '.sconce') });
  }

  /** Starts any program here. Options: `env` to add, `cwd`, and `input` for its stdin. */
  spawn(file, args, { env, cwd = this.root, input } = {}) {
    this.runs.push(new Run(file, args, { cwd, input, env: { ...this.env, ...env } }));
    return this.runs.at(-1);
  }

  /** Starts `sconce`. Here and below, a last argument that is an object holds `spawn`'s options. */
  start(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    return this.spawn(SCONCE, args, options);
  }

  run(...args) {
    return this.start(...args).ended();
  }

  /** The output of a command that must succeed. */
  async text(...args) {
    const { code, stdout, stderr } = await this.run(...args);
    assert.equal(code, 0, `sconce ${args.join(' ').slice(0, 200)}\n${stderr}`);
    return stdout.trimEnd();
  }

  async json(...args) {
    return JSON.parse(await this.text('--json', ...args));
  }

  /** A command must fail with these words on stderr, and print nothing else. */
  async refused(words, ...args) {
    const { code, stdout, stderr } = await this.run(...args);
    assert.ok(code > 0, `sconce ${args.join(' ').slice(0, 200)} was not refused:\n${stdout}`);
    assert.match(stderr, words);
    assert.equal(stdout, '');
  }

  /** Gives the `Run`, with its `url`, once it listens. */
  async serve(args = ['--port', '0'], options = {}) {
    const run = this.start('serve', ...args, options);
    this.url = run.url = (await run.prints(/^listening on (\S+)\n/))[1];
    return run;
  }

  token(person) {
    return this.text('token', 'create', 'test', ...(person ? ['--person', person] : []));
  }

  /** `send` gives `{status, headers, text, body}`. A string or a buffer is sent as it is. */
  client(token, base = '/api', signal = undefined) {
    const send = async (method, path, body, headers) => {
      const response = await fetch(`${this.url}${base}${path}`, {
        method,
        signal,
        body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
        headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      });
      const text = await response.text();
      const isJson = response.headers.get('content-type')?.startsWith('application/json');
      const { status } = response;
      return { status, headers: response.headers, text, body: isJson && JSON.parse(text) };
    };
    const expect = async (expected, method, path, body) => {
      const response = await send(method, path, body);
      assert.equal(response.status, expected, `${method} ${path}: ${response.text.slice(0, 300)}`);
      return response.body;
    };
    return {
      send,
      ok: (...request) => expect(200, ...request),
      refused: async (status, words, ...request) => {
        const body = await expect(status, ...request);
        assert.deepEqual(Object.keys(body), ['error']);
        assert.match(body.error, words);
        assert.ok(!body.error.includes(this.root), body.error);
      },
    };
  }

  /** Paths are relative to the data folder. */
  read(path) {
    return fs.readFileSync(join(this.dataDir, path), 'utf8');
  }

  write(path, content) {
    const file = join(this.dataDir, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  }

  /** A chat that needs no agent. Call it while nothing holds the folder. */
  seedChat(id, project, meta) {
    const time = '2026-03-04T09:15:02.5Z';
    const usual = { origin: 'ui', status: 'idle', created_at: time, last_active: time };
    const whole = { ...usual, project_id: project, label: `Chat ${id}`, ...meta };
    this.write(`agents/sessions/${id}/meta.json`, whole);
    return id;
  }

  folder(name) {
    fs.mkdirSync(join(this.root, name), { recursive: true });
    return join(this.root, name);
  }
}

/** `clis`, `script` and `pace` are as for a window test. */
export async function sandbox(t, { clis = [], script, pace } = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'sconce-outside-')));
  const model = await startScriptedModel({ script, pace });
  const box = new Sandbox(root, isolatedEnvironment(root, clis, model.url), model);
  fs.rmSync(join(root, 'bin/sconce'), { force: true });
  if (!IS_WINDOWS) fs.symlinkSync(SCONCE, join(root, 'bin/sconce'));
  t.after(async () => {
    await Promise.all(box.runs.map((run) => run.stop()));
    model.close();
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  await addScriptedAgent(SCONCE, box.dataDir, box.env, clis);
  return box;
}

/**
 * A loopback server that keeps what it gets: `{path, headers, raw, body, at}`. Its `answer(request)`,
 * which may be async and may be replaced, gives `{status, headers, body}`; 200 by default.
 */
export async function receiver(t, answer = () => ({})) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await buffer(incoming).catch(() => undefined);
    if (!raw) return;
    const { url: path, headers } = incoming;
    const request = { path, headers, raw, body: raw.length > 0 && JSON.parse(raw), at: Date.now() };
    requests.push(request);
    const reply = (await self.answer(request)) ?? {};
    response.writeHead(reply.status ?? 200, reply.headers).end(JSON.stringify(reply.body ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const self = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    answer,
    /** Waits for `count` requests that fit, and gives all that do. */
    got: (count, fits = () => true) =>
      waitFor(`${count} requests`, () => {
        const fitting = requests.filter(fits);
        assert.ok(fitting.length >= count, `Got: ${requests.map(({ body }) => body.event)}`);
        return fitting;
      }),
  };
  return self;
}

/** Replaces what differs from run to run. */
export function normalised(text, box) {
  const owner = JSON.parse(box.read('settings.json')).people[0].name;
  return text
    .replaceAll(box.root, '<root>')
    .replace(/\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z| UTC)?/g, (time) =>
      time.startsWith('0001') ? time : '<time>',
    )
    .replace(/(?<![0-9A-Z])[0-9A-HJKMNP-TV-Z]{26}\b|\b[0-9a-f]{16}\b/g, '<id>')
    .replace(/\bT-[A-Z2-9]{4}\b/g, 'T-XXXX')
    .replace(/\b(sconce_pat|tok|wh|btn)_[0-9a-f]{8,}/g, '$1_<hex>')
    .replace(/127\.0\.0\.1:\d+/g, '127.0.0.1:<port>')
    .replace(new RegExp(`(?<=[ "])${owner.replace(/\W/g, '\\$&')}(?=[ "\n]|$)`, 'g'), '<owner>')
    .replace(/(?<=\S) {2,}/g, '  ');
}
