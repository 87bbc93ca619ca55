<script lang="ts">
  import { attempt } from '../../../app/attempt';
  import { commands, type Leftover, type LeftoverKind } from '../../../bindings';
  import { Button, confirmAction, CopyButton, Section, toast } from '../../../components';
  import { fileSize, plural } from '../../../lib/text';
  import { measurement } from './measurement.svelte';

  const LIST_KEPT = 'git log --no-walk --stat --source --glob=refs/sconce/kept';

  let { items }: { items: Leftover[] } = $props();

  function titleOf(kind: LeftoverKind): string {
    if (kind.type === 'before_restore') return 'Data from before a restore';
    if (kind.type === 'worktree') return 'A worktree with no open work';
    return `${plural(kind.refs, 'set')} of kept files`;
  }

  async function trash(name: string, { path, bytes }: Leftover) {
    const isSure = await confirmAction({
      title: 'Move this data to the trash?',
      message: `${path} holds the projects, tickets and chats that a restore replaced. Emptying the trash then frees ${fileSize(bytes)}.`,
      action: 'Move to trash',
      danger: true,
    });
    if (!isSure) return;
    if (await attempt(commands.spaceTrashBeforeRestore(name))) toast('Moved to the trash');
    await measurement.take();
  }
</script>

{#if items.length > 0}
  <Section
    title="Left over"
    description="No ticket uses these. They may be the only copy of some work, so only you remove them."
  >
    {#each items as item (item.kind.type + item.path)}
      {const kind = $derived(item.kind)}
      <div class="leftover" role="group" aria-label={titleOf(kind)}>
        <div class="text">
          <h3>{titleOf(kind)}</h3>
          {#if kind.type === 'kept_work'}
            <p class="ui-hint">Hidden refs in the repository {item.path}</p>
            <p class="ui-hint">To see them: <code>{LIST_KEPT}</code></p>
            <p class="ui-hint">To delete one: <code>git update-ref -d NAME</code></p>
          {:else}
            <p class="ui-hint">{item.path}</p>
          {/if}
        </div>
        <div class="action">
          {#if kind.type === 'before_restore'}
            <Button size="sm" onclick={() => trash(kind.name, item)}>Move to trash…</Button>
          {:else if kind.type === 'worktree'}
            <CopyButton text={item.path} label="Copy its path" />
          {:else}
            <CopyButton text={LIST_KEPT} label="Copy the command that lists them" />
          {/if}
        </div>
        <span class="size numeric">{fileSize(item.bytes)}</span>
      </div>
    {/each}
  </Section>
{/if}

<style>
  .leftover {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto 68px;
    align-items: center;
    gap: 0 12px;
    padding-block: 9px;
  }
  .text {
    overflow-wrap: anywhere;
  }
  h3 {
    font-size: inherit;
    font-weight: 500;
  }
  .size {
    text-align: right;
    white-space: nowrap;
  }
  @media (width < 640px) {
    .leftover {
      grid-template: 'text size' auto 'text action' 1fr / minmax(0, 1fr) auto;
      align-items: start;
    }
    .text {
      grid-area: text;
    }
    .size {
      grid-area: size;
    }
    .action {
      grid-area: action;
      justify-self: end;
      margin-top: 4px;
    }
  }
</style>
