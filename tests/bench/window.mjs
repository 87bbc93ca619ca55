// The page's size and its longest stall, on the board, in the list and in a chat of 5,000 turns.
import assert from 'node:assert/strict';
import { transcriptOf } from '../window/chat-support.mjs';
import { launch, waitFor, watched, WINDOW_TITLE } from '../window/harness/index.mjs';
import { turns } from './board.mjs';
import * as m from './measure.mjs';
import { row, under } from './report.mjs';
import { buildSearchIndex } from './serve.mjs';
import { during, scrolling, smooth, WHEEL_DOWN, WHEEL_UP } from './stalls.mjs';
import { Writer } from './words.mjs';

const LAST_WORDS = 'That is all.';

async function onTheBoard(app, { project }) {
  await app.go(`#/project/${project}`);
  const [open, waiting] = ['Open', 'Waiting'].map((label) => app.role('region', label));
  const card = open.css('button.title').nth(0);
  await card.visible();
  await m.comesToRest(app.process.pid);

  const count = () => waiting.css('header > .count').innerText();
  const before = await count();
  await app.input.move(await card.point());
  const steps = Array.from({ length: 56 }, () => ['mousemove_relative', 10, 3, 'sleep', 0.016]);
  const drag = await during(app, () =>
    app.screen.xdotool('mousedown', 1, ...steps.flat(), 'mouseup', 1),
  );
  await waitFor('the card to arrive', async () => (await count()) !== before);

  const first = await card.innerText();
  const scroll = await scrolling(app, open, WHEEL_DOWN);
  assert.notEqual(await card.innerText(), first, 'The column did not scroll.');
  return [scroll, drag];
}

async function inTheList(app) {
  await app.role('tab', 'List').click();
  const list = app.role('list', 'Tickets');
  const row = list.css('button.title').nth(0);
  await row.visible();
  await m.comesToRest(app.process.pid);

  const first = await row.innerText();
  const scroll = await scrolling(app, list, WHEEL_DOWN);
  assert.notEqual(await row.innerText(), first, 'The list did not scroll.');

  await list.css('button.title').nth(8).focus();
  const leap = await during(app, () =>
    app.screen.xdotool('key', '--delay', 500, 'End', 'Home', 'End'),
  );
  return [scroll, leap];
}

async function inTheChat(app, chat) {
  await app.go(`#/session/${chat}`);
  const view = transcriptOf(app);
  const last = view.css('article').nth(-1);
  await last.visible();

  const stream = await during(app, async () => {
    await app.invoke('chat_send', { id: chat, text: 'Go on' });
    const hasEnded = (words) => document.querySelector('[role=log]').textContent.includes(words);
    await waitFor('the reply to end', () => app.evaluate(hasEnded, LAST_WORDS));
  });
  const height = () => view.evaluate((element) => element.scrollHeight);
  const before = await height();
  const scroll = await scrolling(app, view, WHEEL_UP);
  assert.ok((await height()) > before, 'No earlier turns were loaded.');
  return [scroll, stream];
}

export async function measure(box, board) {
  const [writer, chat] = [new Writer(), board.tickets[0].sessions[0]];
  const log = turns(writer, 5000, new Date().toISOString());
  box.write(`agents/sessions/${chat}/conversation.jsonl`, log);
  await buildSearchIndex(box, board);

  const reply = [...Array.from({ length: 8 }, () => `${writer.reply()}\n\n`), LAST_WORDS];
  const script = [{ when: null, steps: reply.map((part) => `TEXT ${part}`) }];
  const desktop = { dataDir: box.dataDir, env: m.AS_INSTALLED };
  const app = await launch({ ...desktop, clis: ['claude'], script, pace: 20 });
  const figures = {};
  try {
    await watched(app, 'bench', async () => {
      await app.resize(1440, 900);
      await app.screen.focus(WINDOW_TITLE);
      const places = {
        board: await onTheBoard(app, board),
        list: await inTheList(app),
        chat: await inTheChat(app, chat),
      };
      for (const [place, [scroll, other]] of Object.entries(places)) {
        figures[`${place}Scroll`] = Math.round(scroll.stall);
        figures[`${place}Other`] = Math.round(other.stall);
        figures[`${place}Elements`] = Math.max(scroll.elements, other.elements);
        figures[`${place}Nodes`] = Math.max(scroll.nodes, other.nodes);
      }
    });
  } finally {
    await app.dispose();
  }
  return figures;
}

const small = (nodes) => under(nodes, 3000, 'nodes');

export const rows = [
  row('Board: nodes, with text and comments', 'boardNodes', '', small),
  row('Board: elements', 'boardElements', '', small),
  row('Board: stall, scrolling', 'boardScroll', 'ms', smooth),
  row('Board: stall, dragging', 'boardOther', 'ms', smooth),
  row('List: nodes, with text and comments', 'listNodes', '', small),
  row('List: elements', 'listElements', '', small),
  row('List: stall, scrolling', 'listScroll', 'ms', smooth),
  row('List: stall, leaping from end to end', 'listOther', 'ms', smooth),
  row('Chat: nodes, with text and comments', 'chatNodes', '', small),
  row('Chat: elements', 'chatElements', '', small),
  row('Chat: stall, scrolling', 'chatScroll', 'ms', smooth),
  row('Chat: stall, streaming', 'chatOther', 'ms', smooth),
];
