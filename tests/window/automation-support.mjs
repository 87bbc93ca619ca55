// What the tests of dependencies, autopilot, Needs you and usage share.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const needCard = (app, headline) => app.css('article.surface', { hasText: headline });

export function writeData(app, path, text) {
  const file = join(app.dataDir, path);
  mkdirSync(dirname(file), { recursive: true });
  // The app watches the folder, and would take half a file for a damaged one.
  writeFileSync(join(app.root, 'unfinished'), text);
  renameSync(join(app.root, 'unfinished'), file);
}

/** Changes a file of the data folder as an editor would, for states that take days to come about. */
export function editData(app, path, changes) {
  const record = JSON.parse(readFileSync(join(app.dataDir, path), 'utf8'));
  writeData(app, path, JSON.stringify({ ...record, ...changes }));
  return app.invoke('data_reload');
}

export const editTicket = (board, id, changes) =>
  editData(board.app, `agents/projects/${board.id}/tickets/${id}/ticket.json`, changes);

export const autoResolve = (board, id) =>
  editTicket(board, id, { status: 'done', auto_resolved_at: new Date() });

export const patchProject = (board, patch) =>
  board.app.invoke('project_update', { id: board.id, patch });

export const turnOnAutopilot = (board, prompt) =>
  patchProject(board, { autopilot: { status: 'open', prompt, max_parallel: 1 } });
