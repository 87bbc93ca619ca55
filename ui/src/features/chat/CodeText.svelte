<script lang="ts">
  import { VirtualList } from '../../components';
  import { chunksOf } from './chunks';

  const CHUNKS_DRAWN_WHOLE = 10;

  let { text, label, diff = false }: { text: string; label: string; diff?: boolean } = $props();
  const chunks = $derived(chunksOf(text));
</script>

{#snippet lines(text: string)}
  {#if diff}
    {#each text.replace(/\n$/, '').split('\n') as line, place (place)}
      <pre data-sign={line.charAt(0)}>{line || ' '}</pre>
    {/each}
  {:else}
    <pre>{text}</pre>
  {/if}
{/snippet}

{#if chunks.length > CHUNKS_DRAWN_WHOLE}
  <div class="code long">
    <VirtualList items={chunks} key={(chunk) => chunk.start} {label}>
      {#snippet children(chunk)}{@render lines(chunk.text)}{/snippet}
    </VirtualList>
  </div>
{:else}
  <div class="code" role="group" aria-label={label}>{@render lines(text)}</div>
{/if}

<style>
  .code {
    max-height: 280px;
    padding: 8px 0;
    overflow-y: auto;
    border-radius: var(--radius-sm);
    background: var(--sidebar);
  }
  .long {
    height: 280px;
    overflow: hidden;
  }
  pre {
    padding: 0 10px;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
  [data-sign='+'] {
    background: var(--ok-soft);
    color: var(--ok);
  }
  [data-sign='-'] {
    background: var(--danger-soft);
    color: var(--danger);
  }
  [data-sign='@'] {
    color: var(--muted);
  }
</style>
