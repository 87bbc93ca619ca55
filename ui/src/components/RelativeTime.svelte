<script lang="ts">
  import { now } from '../lib/clock';
  import { fullTime, relativeTime, type Moment } from '../lib/time';

  let { at }: { at: Moment } = $props();
  const date = $derived(new Date(at));
</script>

{#if !Number.isNaN(date.getTime())}
  <time datetime={date.toISOString()} title={fullTime(date)}>{relativeTime(date, now())}</time>
{/if}

<style>
  time {
    white-space: nowrap;
  }
</style>
