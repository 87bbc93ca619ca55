// A board to measure: each ticket has 3 chats of 4 turns, and 2 notes.
import { execFileSync } from 'node:child_process';
import { Writer } from './words.mjs';

/** In the oldest ticket and nowhere else. */
export const RARE_WORD = 'zeppelin';
export const STATUSES = ['open', 'in_progress', 'waiting', 'done'];

const DAY = 86_400;
const pretty = (record) => JSON.stringify(record, null, 2);

/** Timers are set on every unfinished ticket, and none comes due. */
const CONFIG = {
  followup_after_sec: 30 * DAY,
  auto_resolve_after_sec: 60 * DAY,
  fields: ['type', 'priority'].map((key) => ({
    key,
    label: key,
    type: 'text',
    show_on_card: true,
  })),
};

export function turns(writer, count, ts) {
  const turn = (_, place) =>
    place % 2
      ? { turn_id: writer.id(), ts, role: 'assistant', agent: 'main', text: writer.reply() }
      : { ts, role: 'user', source: 'ui', text: writer.prose(2) };
  return Array.from({ length: count }, (...at) => `${JSON.stringify(turn(...at))}\n`).join('');
}

function writeChat(box, writer, at, meta) {
  const id = writer.id();
  const folder = `agents/sessions/${id}`;
  const shared = { status: 'idle', created_at: at, last_active: at };
  const spent = { turns: 2, input_tokens: 9000, output_tokens: 400, cost_usd: 0.03 };
  const usual = { origin: 'ui', active_agent: 'main', preset: 'default', spent };
  box.write(`${folder}/meta.json`, pretty({ ...meta, ...usual, ...shared }));
  box.write(`${folder}/agents.json`, pretty([{ name: 'main', provider: 'claude', ...shared }]));
  box.write(`${folder}/conversation.jsonl`, turns(writer, 4, at));
  return id;
}

/** Fills the sandbox's data folder. Gives `{size, project, token, tickets}`, the oldest ticket first. */
export async function fill(box, size) {
  const project = await box.text('project', 'add', 'Shop', '--tickets', '--api');
  await box.text('project', 'set', 'Shop', '--ticket-config', JSON.stringify(CONFIG));
  const token = await box.token();
  const { owner } = JSON.parse(box.read('settings.json'));
  const [writer, now] = [new Writer(), Date.now()];

  const tickets = Array.from({ length: size }, (_, place) => {
    const id = `T-${(36 ** 3 * 10 + place).toString(36).toUpperCase()}`;
    const at = new Date(now - ((size - place) / size) * 20 * DAY * 1000).toISOString();
    const times = { created_at: at, updated_at: at };
    const folder = `agents/projects/${project}/tickets/${id}`;
    const meta = { project_id: project, ticket_id: id, user_id: owner };
    const ticket = {
      id,
      project_id: project,
      title: writer.sentence(8),
      body: writer.prose(6) + (place === 0 ? ` ${RARE_WORD}` : ''),
      status: writer.pick(STATUSES),
      assignee: owner,
      fields: { type: writer.pick(['bug', 'task']), priority: writer.pick(['low', 'high']) },
      sessions: [1, 2, 3].map(() =>
        writeChat(box, writer, at, { ...meta, label: writer.sentence(7) }),
      ),
      ...times,
    };
    box.write(`${folder}/ticket.json`, pretty(ticket));
    const notes = ticket.sessions.slice(0, 2).map((chat, nth) => {
      const note = { id: writer.id(), body: writer.prose(3), checkable: nth === 1, author: owner };
      const whole = { ...note, audience: 'both', source_session_id: chat, ...times };
      box.write(`${folder}/notes/${note.id}.json`, pretty(whole));
      return note.body;
    });
    return { ...ticket, notes };
  });
  // Or the first timed sync would pay for all of this.
  execFileSync('sync', ['--file-system', box.dataDir]);
  return { size, project, token, tickets };
}
