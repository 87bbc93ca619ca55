<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { untrack, type Snippet } from 'svelte';

  interface Props {
    label: string;
    startsOpen: boolean;
    children: Snippet;
  }

  let { label, startsOpen, children }: Props = $props();
  let open = $state(untrack(() => startsOpen));
</script>

<details bind:open>
  <summary><span class={{ open }}><ChevronRight size={14} /></span>{label}</summary>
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
  summary::-webkit-details-marker {
    display: none;
  }
  span {
    display: flex;
    color: var(--muted);
    transition: rotate var(--quick);
  }
  .open {
    rotate: 90deg;
  }
  div {
    margin-top: 12px;
  }
</style>
