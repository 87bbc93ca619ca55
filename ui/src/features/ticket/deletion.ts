import type { TicketDeletion } from '../../bindings';
import { plural } from '../../lib/text';

/** What deleting a ticket takes with it, one sentence a line. */
export function describeDeletion({ chats, own_notes, chat_notes }: TicketDeletion): string {
  const notes = chat_notes ? `, with the ${plural(chat_notes, 'note')} written there,` : '';
  const own = own_notes ? ` and ${plural(own_notes, 'note')} written on it` : '';
  return [
    `The ticket${own} will be deleted for good.`,
    chats && `Its ${plural(chats, 'chat')}${notes} can stay as untracked or be deleted too.`,
  ]
    .filter(Boolean)
    .join('\n');
}
