<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import Chevron from './Chevron.svelte';

  interface Props {
    label: string;
    count?: number;
    startsOpen?: boolean;
    children: Snippet;
  }

  let { label, count, startsOpen = false, children }: Props = $props();
  let open = $state(untrack(() => startsOpen));

  export function unfold(): void {
    open = true;
  }
</script>

<details bind:open>
  <summary>
    <Chevron {open} />{label}
    {#if count}<span class="muted numeric">{count}</span>{/if}
  </summary>
  <div>{@render children()}</div>
</details>

<style>
  summary {
    display: flex;
    align-items: center;
    gap: 6px;
    border-radius: var(--radius-sm);
    font-weight: 500;
    cursor: pointer;
  }
  div {
    margin-top: 12px;
  }
</style>
