<script lang="ts">
  import type { UsageView } from '../../bindings';
  import { tooltip } from '../../lib/tooltip';
  import { briefUsage, usageDetail, usageLine } from './wording';

  let { usage, brief = false }: { usage: UsageView | null; brief?: boolean } = $props();
</script>

{#if usage}
  <span class="usage muted numeric" {@attach tooltip(usageDetail(usage))}>
    {brief ? briefUsage(usage) : usageLine(usage)}
  </span>
{/if}

<style>
  span {
    flex: none;
    font-size: var(--text-sm);
    white-space: nowrap;
  }
</style>
