<script lang="ts">
  import type { Snippet } from 'svelte';

  /** `children` are list items. */
  let { children }: { children: Snippet } = $props();
</script>

<ol>{@render children()}</ol>

<style>
  ol {
    margin: 0;
    padding-left: 20px;
    list-style: decimal;
  }
  ol :global(li::marker) {
    color: var(--muted);
  }
  ol :global(li + li) {
    margin-top: 12px;
  }
  ol :global(li > * + *) {
    margin-top: 8px;
  }
  ol :global(b) {
    font-weight: 500;
  }
  ol :global(a) {
    color: var(--accent);
    text-decoration: underline;
    text-underline-offset: 3px;
  }
</style>
