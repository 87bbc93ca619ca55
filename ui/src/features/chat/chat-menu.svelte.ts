import Archive from '@lucide/svelte/icons/archive';
import ArchiveRestore from '@lucide/svelte/icons/archive-restore';
import FolderInput from '@lucide/svelte/icons/folder-input';
import Link from '@lucide/svelte/icons/link';
import Pencil from '@lucide/svelte/icons/pencil';
import Pin from '@lucide/svelte/icons/pin';
import PinOff from '@lucide/svelte/icons/pin-off';
import Ticket from '@lucide/svelte/icons/ticket';
import TicketMinus from '@lucide/svelte/icons/ticket-minus';
import TicketPlus from '@lucide/svelte/icons/ticket-plus';
import Trash from '@lucide/svelte/icons/trash';
import { attempt } from '../../app/attempt';
import { copyText } from '../../app/copy';
import { linkTo } from '../../app/router.svelte';
import { useShared } from '../../app/shared.svelte';
import { commands, type ChatRow, type Column } from '../../bindings';
import type { MenuItem } from '../../components';
import {
  attachToPickedTicket,
  deleteChat,
  moveChat,
  setArchived,
  ticketFromChat,
} from './chat-actions';

/** What can be done with a chat, wherever it is shown. Create it while a component is set up. */
export class ChatMenu {
  renaming = $state(false);

  readonly #chat: () => ChatRow;
  readonly #projects = useShared().projects;
  #columns = $state.raw<Column[]>([]);

  constructor(chat: () => ChatRow) {
    this.#chat = chat;
  }

  /** Call when the menu opens, so that a list of chats does not fetch a board for every row. */
  readonly prepare = async (): Promise<void> => {
    const { project } = this.#chat();
    if (!project) return;
    await attempt(async () => (this.#columns = (await commands.projectGet(project)).board.columns));
  };

  readonly rename = (to: string) => commands.chatEdit(this.#chat().id, { set: 'title', to });

  get items(): MenuItem[] {
    const chat = this.#chat();
    return [
      { label: 'Rename', icon: Pencil, onSelect: () => (this.renaming = true) },
      chat.project !== null && {
        label: chat.pinned ? 'Unpin' : 'Pin',
        icon: chat.pinned ? PinOff : Pin,
        onSelect: () => attempt(commands.chatEdit(chat.id, { set: 'pinned', to: !chat.pinned })),
      },
      {
        label: 'Copy link',
        icon: Link,
        onSelect: () => copyText(linkTo({ page: 'chat', id: chat.id }), 'Link'),
      },
      'separator',
      { label: 'Move to project', icon: FolderInput, items: this.#projectItems(chat) },
      ...this.#ticketItems(chat),
      'separator',
      {
        label: chat.archived ? 'Unarchive' : 'Archive',
        icon: chat.archived ? ArchiveRestore : Archive,
        onSelect: () => setArchived(chat, !chat.archived),
      },
      { label: 'Delete…', icon: Trash, danger: true, onSelect: () => deleteChat(chat) },
    ];
  }

  #projectItems(chat: ChatRow): MenuItem[] {
    const others = (this.#projects.value ?? []).filter(({ id }) => id !== chat.project);
    return [
      ...others.map((project) => ({
        label: project.name,
        icon: project.icon,
        onSelect: () => moveChat(chat, project),
      })),
      'separator',
      chat.project !== null && { label: 'No project', onSelect: () => moveChat(chat, null) },
    ];
  }

  #ticketItems(chat: ChatRow): MenuItem[] {
    const { project, ticket } = chat;
    if (!project) return [];
    const hasBoard = this.#projects.value?.find(({ id }) => id === project)?.tickets_enabled;
    const detach: MenuItem = ticket !== null && {
      label: `Detach from ${ticket}`,
      icon: TicketMinus,
      onSelect: () => attempt(commands.ticketDetach({ project, id: ticket }, chat.id)),
    };
    if (!hasBoard) return [detach];
    return [
      {
        label: ticket ? 'Move to ticket…' : 'Attach to ticket…',
        icon: Ticket,
        onSelect: () => attachToPickedTicket(chat, project),
      },
      {
        label: 'New ticket from this chat',
        icon: TicketPlus,
        items: this.#columns.map(({ key, label }) => ({
          label,
          onSelect: () => ticketFromChat(chat, project, key),
        })),
      },
      detach,
    ];
  }
}
