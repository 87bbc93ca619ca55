<script lang="ts">
  import Code from '@lucide/svelte/icons/code';
  import Download from '@lucide/svelte/icons/download';
  import Maximize from '@lucide/svelte/icons/maximize-2';
  import Minimize from '@lucide/svelte/icons/minimize-2';
  import { tick, type Snippet } from 'svelte';
  import { attempt } from '../../app/attempt';
  import { Button, IconButton } from '../../components';
  import type { Icon } from '../../components/types';
  import { scrollable } from '../../lib/scrollable';
  import Source from './Source.svelte';

  interface Props {
    name: string;
    /** Follows the name. */
    detail: string;
    icon: Icon;
    /** What "Source" shows. */
    source?: { text: string; language: string };
    save: () => Promise<unknown>;
    children?: Snippet<[{ full: boolean; leaveFull: () => void }]>;
  }

  let { name, detail, icon: KindIcon, source, save, children }: Props = $props();
  let card: HTMLElement;
  let opener: HTMLElement | undefined;
  let showsSource = $state(false);
  /** While it is full screen: the room that it keeps in the transcript. */
  let room = $state<number>();
  const full = $derived(room !== undefined);

  // The top layer escapes the transcript's clipping without moving the frame, which would restart it.
  function enterFull({ currentTarget }: { currentTarget: HTMLElement }) {
    opener = currentTarget;
    room = card.offsetHeight;
    card.popover = 'auto';
    card.showPopover();
    card.focus();
  }

  function leaveFull() {
    const hadFocus = full && card.contains(document.activeElement);
    card.popover = null;
    room = undefined;
    if (hadFocus) void tick().then(() => opener?.focus());
  }

  function keepFocusInSight({ target }: FocusEvent) {
    if (full && target instanceof Node && !card.contains(target)) leaveFull();
  }

  async function saveCopy() {
    // The error's toast would be hidden behind it.
    if (!(await attempt(save))) leaveFull();
  }
</script>

<svelte:document onfocusin={keepFocusInSight} />

<div style:height={full ? `${room}px` : undefined}>
  <section
    bind:this={card}
    class={['surface', { full }]}
    aria-label={name}
    tabindex="-1"
    ontoggle={({ newState }) => newState === 'closed' && leaveFull()}
  >
    <header class="muted">
      <KindIcon size={14} />
      <span class="truncate" title={name}>{name}</span>
      <span class="detail">· {detail}</span>
      {#if source}
        <IconButton
          size="sm"
          icon={Code}
          label="Source"
          aria-pressed={showsSource}
          onclick={() => (showsSource = !showsSource)}
        />
      {/if}
      <IconButton size="sm" icon={Download} label="Save" onclick={saveCopy} />
      {#if full}<Button size="sm" icon={Minimize} onclick={leaveFull}>Exit full screen</Button>{/if}
      <!-- It stays in the page, to be given the focus back. -->
      {#if children}
        <span style:display={full ? 'none' : 'contents'}>
          <IconButton size="sm" icon={Maximize} label="Full screen" onclick={enterFull} />
        </span>
      {/if}
    </header>
    {#if source && showsSource}<div class="body"><Source {...source} {full} /></div>{/if}
    <div
      class={['body', { covered: showsSource }]}
      inert={showsSource}
      {@attach full && scrollable}
    >
      {@render children?.({ full, leaveFull })}
    </div>
  </section>
</div>

<style>
  section {
    position: relative;
    overflow: hidden;
    border-radius: var(--radius-lg);
    outline: none;
  }
  .full {
    position: fixed;
    inset: 0;
    display: flex;
    flex-direction: column;
    width: auto;
    height: auto;
    margin: 0;
    padding: 0;
    border: 0;
    border-radius: 0;
    color: inherit;
  }
  header {
    display: flex;
    align-items: center;
    gap: 4px;
    padding: 6px 6px 6px 12px;
    font-size: var(--text-sm);
  }
  header > :global(svg) {
    flex: none;
    margin-right: 4px;
  }
  .detail {
    flex: 1 0 auto;
  }
  .full header {
    border-bottom: 1px solid var(--line);
  }
  .full .body {
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  /* It keeps its size and its state behind the source. */
  .covered {
    position: absolute;
    width: 100%;
    visibility: hidden;
  }
</style>
