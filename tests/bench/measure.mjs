import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILD_DIR } from '../window/harness/app.mjs';

/** Leaves it to each window how to draw, as on a user's machine. */
export const AS_INSTALLED = { WEBKIT_DISABLE_COMPOSITING_MODE: undefined };

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The results of `times` runs, one after another. */
export async function repeat(times, work) {
  const results = [];
  for (let run = 0; run < times; run++) results.push(await work(run));
  return results;
}

/** In milliseconds, as all times here are. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** How long the program that `start` runs takes to print `pattern`. `prints` only looks now and then. */
export async function untilPrinted(pattern, start) {
  const began = performance.now();
  const run = start();
  let time;
  run.onOutput(() => (time ??= pattern.test(run.stdout) ? performance.now() - began : undefined));
  await run.prints(pattern);
  return { time, run };
}

export const medianTime = async (times, work) =>
  median(await repeat(times, (run) => timed(() => work(run))));

/** `name` is `scan` or `write`. */
export const floor = (name, folder) =>
  Number(execFileSync(join(BUILD_DIR, 'examples/floors'), [name, folder]));

/** A number from one of a process's `name: value` files. */
export const procValue = (pid, file, name) =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/${file}`))[1]);

export const megabytes = (kibibytes) => (kibibytes * 1024) / 1e6;

export function cpuTime(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** Waits until the process has used no CPU for a second. */
export async function comesToRest(pid) {
  for (let before; before !== cpuTime(pid); await sleep(1000)) before = cpuTime(pid);
}

/** `send` uses one kept-alive connection, as `fetch` costs more than most answers. `json` is for checks. */
export async function leanClient(url, token, { base = '/api', headers } = {}) {
  const { hostname, port } = new URL(url);
  const fields = Object.entries(headers ?? { host: hostname, authorization: `Bearer ${token}` });
  const usual = fields.map(([name, value]) => `${name}: ${value}\r\n`).join('');
  let waiting;
  const take = (length, buffer) => {
    let chunk = buffer.subarray(0, length);
    if (!waiting.status) {
      const end = chunk.indexOf('\r\n\r\n') + 4;
      const head = chunk.toString('latin1', 0, end);
      waiting.status = Number(head.slice(9, 12));
      waiting.length = Number(/content-length: (\d+)/.exec(head)?.[1]);
      chunk = chunk.subarray(end);
    }
    waiting.bytes += chunk.length;
    // JSON holds no raw line break, so only a chunked answer's end looks like this.
    waiting.tail = (waiting.tail + chunk.subarray(-7).toString('latin1')).slice(-7);
    if (waiting.bytes === waiting.length || waiting.tail === '\r\n0\r\n\r\n')
      waiting.resolve(waiting);
  };
  const onread = { buffer: Buffer.alloc(1 << 20), callback: take };
  const socket = connect({ host: hostname, port, noDelay: true, onread });
  socket.on('close', () => waiting?.reject(new Error('The server hung up.')));
  await once(socket, 'connect');

  async function send(method, path, { body, status = 200 } = {}) {
    assert.ok(!socket.destroyed, 'The server hung up.');
    const text = body ? JSON.stringify(body) : '';
    const answer = await new Promise((resolve, reject) => {
      waiting = { resolve, reject, bytes: 0, tail: '' };
      socket.write(
        `${method} ${base}${path} HTTP/1.1\r\n${usual}` +
          `content-length: ${Buffer.byteLength(text)}\r\n\r\n${text}`,
      );
    });
    assert.equal(answer.status, status, `${method} ${path}`);
    return answer;
  }
  async function json(path) {
    const headers = { authorization: `Bearer ${token}` };
    return (await fetch(`${url}/api${path}`, { headers })).json();
  }
  return { send, json, isClosed: () => socket.destroyed, close: () => socket.destroy() };
}
