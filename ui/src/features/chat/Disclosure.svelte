<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { Snippet } from 'svelte';
  import { Spinner, type Icon } from '../../components';

  interface Props {
    icon: Icon;
    label: string;
    subject?: string;
    mono?: boolean;
    busy?: boolean;
    /** What went wrong, in a word or two. */
    mark?: string;
    /** Drawn only while the row is open. */
    children: Snippet;
  }

  let { icon: Glyph, label, subject, mono = false, busy = false, mark, children }: Props = $props();
  let open = $state(false);
</script>

<details bind:open>
  <summary>
    <span class={['chevron', { open }]}><ChevronRight size={13} /></span>
    {#if busy}<Spinner size={13} />{:else}<Glyph size={13} />{/if}
    <span class="label truncate">{label}</span>
    {#if subject}<span class={['truncate', { mono }]}>{subject.slice(0, 400)}</span>{/if}
    {#if mark}<span class="mark">{mark}</span>{/if}
  </summary>
  {#if open}<div class="body">{@render children()}</div>{/if}
</details>

<style>
  details {
    min-width: 0;
    font-size: var(--text-md);
  }
  summary {
    display: flex;
    align-items: center;
    gap: 7px;
    height: 24px;
    margin: 0 -4px;
    padding: 0 4px;
    border-radius: var(--radius-sm);
    color: var(--muted);
    cursor: pointer;
  }
  summary::-webkit-details-marker {
    display: none;
  }
  summary:hover {
    background: var(--hover);
  }
  .chevron {
    display: flex;
    transition: rotate var(--quick);
  }
  .open {
    rotate: 90deg;
  }
  .label {
    flex: none;
    max-width: 60%;
    color: var(--text);
  }
  .mark {
    flex: none;
    margin-left: auto;
    color: var(--danger);
    font-size: var(--text-sm);
  }
  .body {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    margin: 2px 0 8px 6px;
    padding-left: 14px;
    border-left: 1px solid var(--line);
  }
</style>
