<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';
  import { ErrorState, Loading } from '../components';
  import type { Live } from './live.svelte';

  interface Props {
    from: Live<T>;
    compact?: boolean;
    children: Snippet<[T]>;
  }

  let { from, compact, children }: Props = $props();
</script>

{#if from.error}
  <ErrorState error={from.error} {compact} onretry={() => from.refresh()} />
{:else if from.value !== undefined}
  {@render children(from.value)}
{:else}
  <Loading />
{/if}
