<script lang="ts">
  import { shortcutLabel } from '../lib/keys';

  let { keys, plain = false }: { keys: string; plain?: boolean } = $props();
</script>

<kbd class={{ boxed: !plain }}>{shortcutLabel(keys)}</kbd>

<style>
  kbd {
    color: var(--muted);
    font: var(--text-sm) var(--font);
    white-space: nowrap;
  }
  .boxed {
    --muted: var(--muted-strong);
    padding: 1px 5px;
    border: 1px solid var(--line);
    border-radius: 4px;
    background: var(--hover);
    font-size: var(--text-xs);
  }
</style>
