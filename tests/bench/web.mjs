// The page over HTTP: its first load, and what connected pages cost a write.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { fallsQuiet, firstLoad, MOST_BYTES } from '../browser/first-load.mjs';
import { waitFor, withBrowser } from '../browser/harness/index.mjs';
import { Web } from '../browser/harness/web.mjs';
import * as m from './measure.mjs';
import { atMost, row } from './report.mjs';
import { serving, spread } from './serve.mjs';

const NEEDS = 20;
const PAGES = 50;
const ROUNDS = 6;
/** Long enough for several batches of events. */
const ROUND_MS = 4000;

/** The newest tickets' runs have failed, and wait in Needs you. */
function addNeeds(box, board) {
  for (const { sessions, body } of board.tickets.slice(-NEEDS)) {
    const file = `agents/sessions/${sessions[0]}/meta.json`;
    const attention = { kind: 'failed', text: body, at: new Date() };
    box.write(file, { ...JSON.parse(box.read(file)), attention });
  }
}

/** A real phone's load, and the calls that its page makes after `write`. */
async function watchPhone(web, write) {
  const seen = { calls: [] };
  await withBrowser({ web }, { phone: true, pair: false }, async (phone) => {
    seen.bytes = await firstLoad(phone, () => phone.css('article.need').first().visible());
    await phone.cdp.send('Network.enable');
    phone.cdp.on('Network.requestWillBeSent', ({ request: { url, postData } }) => {
      if (url.includes('/call/')) seen.calls.push({ url, body: postData });
    });
    await write();
    await waitFor('the page to fetch again', () => seen.calls.length > 0);
    await fallsQuiet(phone);
  });
  return seen;
}

export async function pairedCookie(web) {
  const secret = new URL(await web.pairingLink()).hash.slice(1);
  const answer = await fetch(`${web.origin}/pair`, {
    method: 'POST',
    headers: { origin: web.origin, 'content-type': 'application/json' },
    body: JSON.stringify({ secret, name: 'Page' }),
  });
  assert.ok(answer.ok, await answer.text());
  return answer.headers.get('set-cookie').split(';')[0];
}

/** The times of writes that follow each other for a round, with the pages of `workerData` connected. */
async function timeWrites(pid, write, workerData) {
  const worker = new Worker(new URL('./pages.mjs', import.meta.url), { workerData });
  try {
    await once(worker, 'message');
    await m.comesToRest(pid);
    const times = [];
    for (const end = performance.now() + ROUND_MS; performance.now() < end;)
      times.push(await m.timed(write));
    const hasWorked = ({ changes, answers, refusals }) =>
      changes > 0 && refusals === 0 && answers >= workerData.calls.length;
    await waitFor('every page to have heard and fetched', async () => {
      worker.postMessage('report');
      return (await once(worker, 'message'))[0].every(hasWorked);
    });
    return times;
  } finally {
    await worker.terminate();
  }
}

export async function measure(box, board) {
  addNeeds(box, board);
  const web = new Web({ dataDir: box.dataDir, environment: box.env });
  await web.turnOn();
  return serving(box, board, async ({ client, pid }) => {
    let written = 0;
    const write = () =>
      client.send('PATCH', `/tickets/${spread(board, ++written).id}`, {
        body: { title: `Web ${written}` },
      });
    await m.comesToRest(pid);
    const { bytes, calls } = await watchPhone(web, write);
    console.error(
      `After a write, a page calls ${calls.map(({ url }) => url.split('/').at(-1)).join(', ')}`,
    );
    const cookies = await m.repeat(PAGES, () => pairedCookie(web));

    const kinds = Object.entries({
      alone: { cookies: [], calls: [] },
      listening: { cookies, calls: [] },
      fetching: { cookies, calls },
    });
    const times = Object.fromEntries(kinds.map(([kind]) => [kind, []]));
    // Each kind goes first as often as the others.
    for (let round = 0; round < ROUNDS; round++) {
      for (let turn = 0; turn < kinds.length; turn++) {
        const [kind, pages] = kinds[(round + turn) % kinds.length];
        times[kind].push(...(await timeWrites(pid, write, { origin: web.origin, ...pages })));
      }
    }
    const figures = Object.entries(times).flatMap(([kind, all]) => [
      [kind, m.median(all)],
      [`${kind}Mean`, all.reduce((sum, time) => sum + time) / all.length],
    ]);
    return { load: bytes / 1000, ...Object.fromEntries(figures) };
  });
}

const against = (key) => (time, figures) => atMost(time / figures[key], 1.1, '× with none');

export const rows = [
  row('Needs you, over the wire', 'load', 'KB', (size) => atMost(size, MOST_BYTES / 1000, 'KB')),
  row('A write, with no page', 'alone', 'ms'),
  row(`A write, with ${PAGES} pages that only listen`, 'listening', 'ms', against('alone')),
  row(`A write, with ${PAGES} pages that fetch again`, 'fetching', 'ms', against('alone')),
  row('The mean, with no page', 'aloneMean', 'ms'),
  row('The mean, with pages that only listen', 'listeningMean', 'ms', against('aloneMean')),
  row('The mean, with pages that fetch again', 'fetchingMean', 'ms', against('aloneMean')),
];
