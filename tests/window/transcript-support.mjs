import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageBox } from './chat-support.mjs';
import { waitFor } from './harness/index.mjs';

export const numbered = (length, make) => Array.from({ length }, (_, place) => make(place + 1));

export const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

export function addTurns(app, chat, turns) {
  const lines = turns.map((turn, place) => {
    const ts = new Date(Date.UTC(2026, 11, 25, 18, 0, place)).toISOString();
    return `${JSON.stringify({ ts, ...turn })}\n`;
  });
  appendFileSync(join(app.dataDir, 'agents/sessions', chat, 'conversation.jsonl'), lines.join(''));
}

/** The two trace events of a finished call. */
export function toolEvents(id, call, output) {
  const shared = { tool_use_id: id, at: '2026-12-25T18:00:00Z' };
  return [
    { ...shared, type: 'tool_use', ...call },
    { ...shared, type: 'tool_result', text: output },
  ];
}

export async function pickChatAction(app, ...items) {
  await app.role('button', 'Chat actions').click();
  for (const item of items) await app.role('menuitem', item).click();
}

/** Reads the clipboard as a person would: by pasting it. */
export async function pasted(app) {
  await messageBox(app).press('Control+a', 'Control+v');
  const text = await waitFor('the paste', () => messageBox(app).value());
  await messageBox(app).press('Control+a', 'Backspace');
  return text;
}

/** Until a scroll has been over for 150 ms, the virtual list holds its place from the end. */
export const comesToRest = (view) =>
  view.evaluate(
    (el) =>
      new Promise((resolve) => {
        let quiet = setTimeout(resolve, 300);
        el.onscroll = () => {
          clearTimeout(quiet);
          quiet = setTimeout(resolve, 300);
        };
      }),
  );
