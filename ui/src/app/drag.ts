import type { Card, ChatRow } from '../bindings';
import { DragDrop } from '../lib/drag/drag-drop.svelte';

export type Dragged = { type: 'chat'; chat: ChatRow } | { type: 'ticket'; card: Card };

/** One instance, so that a chat can travel between the sidebar, lists and the board. */
export const drag = new DragDrop<Dragged>();
