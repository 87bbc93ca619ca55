import { createContext } from 'svelte';
import { backend } from '../backend';
import { commands, type Destination, type ProjectId, type ProjectRow } from '../bindings';
import { compact, phone } from '../lib/device';
import { attempt } from './attempt';

import { Live } from './live.svelte';
import { Memo } from './memos.svelte';
import { router } from './router.svelte';
import type { Shared } from './shared.svelte';
import { theChat } from './topics';

async function visibleProject(): Promise<ProjectId | null> {
  const { route } = router;
  if (route.page === 'chat') return (await commands.chatGet(route.id)).project;
  return 'id' in route ? route.id : null;
}

const concernsOpenChat = theChat(() => (router.route.page === 'chat' ? router.route.id : ''));

const isInUse = (project: ProjectRow) =>
  !project.protected || project.pinned || project.tickets_enabled || Boolean(project.chats);

/** Opens the page that a link, the tray, the native menu or "New chat" asks for. */
export class Navigation {
  /** Why the last link could not be read. */
  badLink = $state<string>();
  /** The project whose composer takes the focus as soon as it shows. */
  composeIn = $state<ProjectId>();
  /** The project whose board opens its New ticket form as soon as it shows. */
  newTicketIn = $state<ProjectId>();
  overlay = $state<'palette' | 'shortcuts'>();

  /** The start page waits for this, because a link may have asked for another page. */
  #hasAskedForLink = $state(false);
  /** On a phone the page opens on Needs you. A later visit to the start page means a new chat. */
  #opensOnNeeds = compact.current && router.route.page === 'start';
  readonly #shared: Shared;
  readonly #welcome = new Memo(() => 'welcome');
  readonly #project = new Live(visibleProject, concernsOpenChat);

  /** Call once, while the shell initialises. */
  constructor(shared: Shared) {
    this.#shared = shared;
    $effect(() => {
      if (this.#hasAskedForLink && router.route.page === 'start') this.#openFirstPage();
    });
    void attempt(() => backend.desktop?.onNavigate((to) => this.follow(to))).then(
      () => (this.#hasAskedForLink = true),
    );
  }

  /** The open project, or the one that the open chat belongs to. */
  get currentProject(): ProjectId | undefined {
    return this.#project.error ? undefined : (this.#project.value ?? undefined);
  }

  follow(destination: Destination): void {
    this.badLink = undefined;
    const opensPalette = destination.type === 'palette' && this.overlay !== 'palette';
    this.overlay = opensPalette ? 'palette' : undefined;
    switch (destination.type) {
      case 'project':
        return router.go({
          page: 'project',
          id: destination.id,
          ticket: destination.ticket ?? undefined,
        });
      case 'chat':
        return router.go({ page: 'chat', id: destination.id });
      case 'new_chat':
        return this.newChat();
      case 'new_project':
        return router.go({ page: 'new-project' });
      case 'needs_you':
        return router.go({ page: 'needs-you' });
      case 'settings':
        return router.go({ page: 'settings' });
      case 'back':
        return router.back();
      case 'forward':
        return router.forward();
      case 'bad_link':
        this.badLink = destination.message;
    }
  }

  /** Goes on without a repository, and opens on the start project from now on. */
  leaveWelcome(): void {
    this.#welcome.value = 'done';
    router.go({ page: 'start' });
  }

  #openFirstPage(): void {
    const { overview, projects } = this.#shared;
    if (!overview.value) return;
    const skipsWelcome = this.#welcome.value || !overview.value.rights.is_owner;
    if (this.#opensOnNeeds) {
      this.#opensOnNeeds = false;
      router.replace({ page: 'needs-you' });
    } else if (skipsWelcome || projects.error || projects.value?.some(isInUse)) {
      // Or someone who only has chats would wait for them to be counted at every start.
      if (!projects.error) this.#welcome.value ||= 'done';
      router.replace({ page: 'project', id: overview.value.start_project });
    } else if (projects.value?.every(({ chats }) => chats !== null)) {
      router.replace({ page: 'welcome' });
    }
  }

  newTicket(id: ProjectId): void {
    router.go({ page: 'project', id });
    this.newTicketIn = id;
  }

  newChat(): void {
    const { projects, overview } = this.#shared;
    const current = projects.value?.find((project) => project.id === this.currentProject);
    const id = current?.id ?? overview.value?.start_project;
    if (!id) return;
    // A phone's board has no room for the composer.
    router.go({ page: 'project', id, section: phone.current ? 'chats' : undefined });
    this.composeIn = id;
  }
}

export const [useNavigation, provideNavigation] = createContext<Navigation>();
