<script lang="ts">
  import FolderGit from '@lucide/svelte/icons/folder-git-2';
  import FolderMinus from '@lucide/svelte/icons/folder-minus';
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import Pin from '@lucide/svelte/icons/pin';
  import Plus from '@lucide/svelte/icons/plus';
  import { chatCount } from '../../app/chat-moves';
  import { drag } from '../../app/drag';
  import Loaded from '../../app/Loaded.svelte';
  import { useNavigation } from '../../app/navigation.svelte';
  import { rights } from '../../app/rights.svelte';
  import { hrefOf, router } from '../../app/router.svelte';
  import { useShared } from '../../app/shared.svelte';
  import type { ProjectRow } from '../../bindings';
  import { Button, ContextMenu, IconButton } from '../../components';
  import { plural } from '../../lib/text';
  import { moveChat } from '../chat/chat-actions';
  import { projectMenu, togglePin } from '../projects/actions';
  import SidebarGroup from './SidebarGroup.svelte';

  const shared = useShared();
  const navigation = useNavigation();

  const takesChats = (project: ProjectRow | null) =>
    drag.dropTarget({
      accepts: (dragged) =>
        dragged.type === 'chat' && dragged.chat.project !== (project?.id ?? null),
      onDrop: (dragged) => dragged.type === 'chat' && moveChat(dragged.chat, project),
    });
</script>

<SidebarGroup title="Projects">
  {#snippet action()}
    <Button
      variant="ghost"
      size="sm"
      icon={Plus}
      aria-label="New project"
      onclick={() => router.go({ page: 'new-project' })}
    >
      New
    </Button>
  {/snippet}
  <Loaded from={shared.projects} compact>
    {#snippet children(projects)}
      <ul>
        {#each projects as project (project.id)}
          {const current = $derived(project.id === navigation.currentProject)}
          {const chats = $derived(chatCount(project))}
          <li class={['row', { current }]} {@attach takesChats(project)}>
            <ContextMenu label="Project actions" items={projectMenu(project)}>
              <a
                href={hrefOf({ page: 'project', id: project.id })}
                aria-current={current || undefined}
                title={project.name}
                draggable="false"
              >
                <span class="icon" aria-hidden="true">{project.icon}</span>
                <span class="truncate">{project.name}</span>
              </a>
              <span class={['pin', { pinned: project.pinned }]}>
                <IconButton
                  icon={Pin}
                  size="sm"
                  label={project.pinned
                    ? `Unpin ${project.name}`
                    : `Pin ${project.name} as default`}
                  onclick={() => togglePin(project)}
                />
              </span>
              {#if chats !== null}
                <span
                  class={['count muted numeric', { quiet: project.tickets_enabled || chats === 0 }]}
                  role="img"
                  aria-label={plural(chats, 'chat')}
                >
                  {#if project.tickets_enabled}<MessageSquare size={11} />{/if}{chats}
                </span>
                {#if project.tickets_enabled}
                  <span
                    class="count muted numeric"
                    role="img"
                    aria-label={plural(project.open_tickets, 'open ticket')}
                  >
                    {project.open_tickets}
                  </span>
                {/if}
              {/if}
            </ContextMenu>
          </li>
        {/each}
        {#if rights.is_owner && projects.every((project) => project.protected)}
          <li class={['row muted', { current: router.route.page === 'welcome' }]}>
            <a href={hrefOf({ page: 'welcome' })}>
              <span class="icon"><FolderGit size={15} /></span>Open a repository
            </a>
          </li>
        {/if}
        {#if drag.current?.type === 'chat' && drag.current.chat.project}
          <li class="row no-project muted" {@attach takesChats(null)}>
            <FolderMinus size={15} />No project
          </li>
        {/if}
      </ul>
    {/snippet}
  </Loaded>
</SidebarGroup>

<style>
  .row {
    position: relative;
    display: flex;
    align-items: center;
    height: max(30px, var(--target));
    margin-bottom: 1px;
    padding: 0 8px;
    border-radius: var(--radius-sm);
  }
  .row:hover {
    --muted: var(--muted-strong);
    background: var(--hover);
  }
  .row.current {
    --muted: var(--muted-strong);
    background: var(--selected);
    font-weight: 500;
  }
  a {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 6px;
    min-width: 0;
    outline: none;
  }
  /* The whole row is the link. */
  a::after {
    content: '';
    position: absolute;
    inset: 0;
    border-radius: var(--radius-sm);
  }
  a:focus-visible::after {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  .icon {
    display: flex;
    flex: none;
    justify-content: center;
    width: 17px;
  }
  .pin {
    position: relative;
    display: flex;
    width: 0;
    opacity: 0;
  }
  .pin :global(svg) {
    width: 13px;
  }
  .pinned,
  .row:hover .pin,
  .row:has(:global(:focus-visible)) .pin {
    width: auto;
    opacity: 1;
  }
  .pinned :global(svg) {
    fill: currentColor;
  }
  .count {
    display: flex;
    flex: none;
    align-items: center;
    justify-content: flex-end;
    gap: 3px;
    min-width: 16px;
    font-size: var(--text-sm);
    font-weight: 400;
  }
  .quiet {
    margin-right: 2px;
  }
  .row:not(:hover, :focus-within) .quiet {
    position: absolute;
    right: 0;
    opacity: 0;
    pointer-events: none;
  }
  .no-project {
    gap: 8px;
    border: 1px dashed var(--line-strong);
  }
  @media (pointer: coarse) {
    a {
      align-self: stretch;
    }
    /* A project's own page has the pin. */
    .pin:not(.pinned) {
      display: none;
    }
  }
</style>
