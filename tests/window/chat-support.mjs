import { waitFor } from './harness/index.mjs';

export const messageBox = (app) => app.role('textbox', 'Message');
export const transcriptOf = (app) => app.role('log', 'Transcript');

export async function createProject(app, name, values) {
  const path = app.folder(name);
  const { id } = await app.invoke('project_create', {
    values: { name, folder: { type: 'custom', path }, ...values },
  });
  return { id, path };
}

export async function openNewChat(app, chat) {
  const id = await app.invoke('chat_start', { chat });
  await app.go(`#/session/${id}`);
  await transcriptOf(app).role('article', 'Sent message', { hasText: chat.text }).visible();
  return id;
}

export function reachesEnd(view) {
  const isAtEnd = (el) => el.scrollHeight - el.clientHeight - el.scrollTop < 2;
  return waitFor('the view to reach its end', () => view.evaluate(isAtEnd));
}

/** The list ignores the pointer until a moment after a scroll, and meanwhile makes up for rows that grow. */
export function stopsScrolling(view) {
  const isStill = async (el) => {
    await window.harness.frame();
    await window.harness.frame();
    return !el.querySelector('[style*="pointer-events"]');
  };
  return waitFor('the list to come to rest', () => view.evaluate(isStill));
}

export async function send(app, text) {
  await messageBox(app).fill(text);
  await messageBox(app).press('Enter');
}
