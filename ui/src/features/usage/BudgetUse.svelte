<script lang="ts">
  import type { Budget, UsageView } from '../../bindings';
  import { ProgressBar } from '../../components';
  import { costText, dollars, shortCount } from './wording';

  let { budget, today }: { budget: Budget; today: UsageView | null } = $props();
</script>

{#snippet meter(label: string, value: number, max: number, text: string)}
  <div>
    <p class="numeric">{text}</p>
    <ProgressBar
      {label}
      value={Math.min(value, max)}
      {max}
      tone={value < max ? 'accent' : 'danger'}
    />
  </div>
{/snippet}

<div class="meters">
  {#if budget.daily_usd}
    {const limit = $derived(dollars(budget.daily_usd))}
    {const spent = $derived(today ? costText(today) : dollars(0))}
    {#if spent}
      {@render meter(
        'Money used today',
        today?.cost_usd ?? 0,
        budget.daily_usd,
        `${spent} of ${limit} today`,
      )}
    {:else}
      <p class="muted">Today’s cost is unknown, so the budget of {limit} stops nothing.</p>
    {/if}
  {/if}
  {#if budget.daily_tokens}
    {const used = $derived(today?.tokens ?? 0)}
    {const limit = $derived(shortCount(budget.daily_tokens))}
    {@render meter(
      'Tokens used today',
      used,
      budget.daily_tokens,
      `${shortCount(used)} of ${limit} tokens today`,
    )}
  {/if}
</div>

<style>
  .meters {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    gap: 24px;
  }
  .numeric {
    margin-bottom: 6px;
  }
</style>
