<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Folder from '@lucide/svelte/icons/folder';
  import GitBranch from '@lucide/svelte/icons/git-branch';
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import { hrefOf, ticketRoute } from '../../../app/routes';
  import type { LargeItem, SpaceSubject } from '../../../bindings';
  import { Section } from '../../../components';
  import { fileSize } from '../../../lib/text';

  const GROUPS = [
    { type: 'project', label: 'Projects, with their chats and worktrees', icon: Folder },
    { type: 'worktree', label: 'Worktrees', icon: GitBranch },
    { type: 'chat', label: 'Chats', icon: MessageSquare },
  ] as const;

  let { items }: { items: LargeItem[] } = $props();

  function linkOf(subject: SpaceSubject): string {
    if (subject.type === 'worktree') return hrefOf(ticketRoute(subject.key));
    return hrefOf({ page: subject.type, id: subject.id });
  }
</script>

<Section title="Largest">
  {#each GROUPS as { type, label, icon: Glyph } (type)}
    {const group = $derived(items.filter(({ subject }) => subject.type === type))}
    {#if group.length > 0}
      <div role="group" aria-label={label}>
        <h3 class="ui-hint">{label}</h3>
        {#each group as { subject, name, bytes } (linkOf(subject))}
          <a href={linkOf(subject)}>
            <Glyph size={14} color="var(--muted)" />
            {#if subject.type === 'worktree'}
              <span class="id mono muted truncate">{subject.key.id}</span>
            {/if}
            <span class="name truncate">{name}</span>
            <span class="size numeric">{fileSize(bytes)}</span>
            <ChevronRight size={14} color="var(--muted)" />
          </a>
        {/each}
      </div>
    {/if}
  {/each}
</Section>

<style>
  h3 {
    margin-bottom: 4px;
    font-weight: 500;
  }
  a {
    display: flex;
    align-items: center;
    gap: 8px;
    min-height: max(28px, var(--target));
    margin: 0 -8px;
    padding: 0 4px 0 8px;
    border-radius: var(--radius-sm);
  }
  a:hover {
    background: var(--hover);
  }
  .id {
    flex: none;
    max-width: 30%;
  }
  .name {
    flex: 1;
  }
  .size {
    white-space: nowrap;
  }
</style>
