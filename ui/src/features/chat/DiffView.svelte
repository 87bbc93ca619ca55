<script lang="ts">
  import { chunksOf } from './chunks';
  import CodeFrame from './CodeFrame.svelte';
  import { diffLines } from './diff';

  const SIGNS = { added: '+', removed: '−', same: '', heading: '' };

  let { diff }: { diff: string } = $props();
  const pieces = $derived(
    diffLines(diff).flatMap(({ kind, text }) =>
      chunksOf(text).map((chunk) => ({ kind, ...chunk })),
    ),
  );
</script>

<CodeFrame {pieces} label="Changes">
  {#snippet children({ kind, text })}
    <pre class={kind}><span class="sign">{SIGNS[kind]}</span><span>{text || ' '}</span></pre>
  {/snippet}
</CodeFrame>

<style>
  pre {
    display: grid;
    grid-template-columns: 2ch minmax(0, 1fr);
  }
  .sign {
    -webkit-user-select: none;
    user-select: none;
  }
  .added {
    background: var(--ok-soft);
  }
  .added .sign {
    color: var(--ok);
  }
  .removed {
    background: var(--danger-soft);
  }
  .removed .sign {
    color: var(--danger);
  }
  .heading {
    color: var(--muted);
  }
</style>
