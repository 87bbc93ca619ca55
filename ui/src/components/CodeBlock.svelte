<script lang="ts">
  import type { Snippet } from 'svelte';
  import { highlighted } from '../lib/highlight.svelte';
  import { scrollable } from '../lib/scrollable';
  import CopyButton from './CopyButton.svelte';

  // Colouring runs on the main thread, and again for each delta. What lies beyond stays plain.
  const COLOURED = { closed: 30_000, growing: 4000 };

  interface Props {
    code: string;
    language: string;
    growing?: boolean;
    actions?: Snippet;
    /** Shown in place of the code. */
    body?: Snippet;
  }

  let { code, language, growing = false, actions, body }: Props = $props();
  const limit = $derived(growing ? COLOURED.growing : COLOURED.closed);
  const start = $derived(
    code.length > limit ? code.slice(0, code.lastIndexOf('\n', limit) + 1) : code,
  );
  const html = $derived(highlighted(start, language));
</script>

<figure>
  <div class="bar">
    <span class="muted truncate">{language}</span>
    {@render actions?.()}
    <CopyButton text={code} label="Copy code" />
  </div>
  {#if body}
    {@render body()}
  {:else}
    <!-- eslint-disable-next-line svelte/no-at-html-tags -- the highlighter escapes the code -->
    <pre {@attach scrollable}>{#if html}{@html html}{code.slice(
          start.length,
        )}{:else}{code}{/if}</pre>
  {/if}
</figure>

<style>
  figure {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sidebar);
  }
  .bar {
    display: flex;
    align-items: center;
    gap: 2px;
    padding: 3px 4px 3px 12px;
    font-size: var(--text-sm);
    -webkit-user-select: none;
    user-select: none;
  }
  span {
    flex: 1;
  }
  pre {
    padding: 0 12px 10px;
    overflow-x: auto;
  }
</style>
