import { SvelteMap } from 'svelte/reactivity';
import { commands, type ChatRow, type ProjectRow, type SessionId } from '../bindings';
import { refetch } from './invalidation';

/** Moves that the engine has not confirmed yet, each with its target project as it will be then. */
const moves = new SvelteMap<SessionId, ProjectRow | null>();

export async function moveToProject(chat: ChatRow, project: ProjectRow | null): Promise<void> {
  const chats = (project?.chats ?? 0) + (chat.archived ? 0 : 1);
  moves.set(chat.id, project && { ...project, chats });
  try {
    await commands.chatEdit(chat.id, { set: 'project', to: project?.id ?? null });
    const places = [chat.project, project?.id ?? null];
    await refetch(
      places.map((project) => ({ type: 'chat', id: chat.id, project, ticket: chat.ticket })),
    );
  } finally {
    moves.delete(chat.id);
  }
}

/** The row still names the project that the chat is being moved out of. */
export function isLeaving(chat: ChatRow): boolean {
  return moves.has(chat.id) && (moves.get(chat.id)?.id ?? null) !== chat.project;
}

export function chatCount(project: ProjectRow): number | null {
  return ([...moves.values()].findLast((target) => target?.id === project.id) ?? project).chats;
}
