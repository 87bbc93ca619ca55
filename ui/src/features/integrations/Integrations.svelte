<script lang="ts">
  import type { ProjectView } from '../../bindings';
  import ButtonsSection from './ButtonsSection.svelte';
  import RestSection from './RestSection.svelte';
  import WebhooksSection from './WebhooksSection.svelte';
  import { Wiring } from './wiring.svelte';

  let { project }: { project: ProjectView } = $props();
  const wiring = new Wiring(() => project);
  const { api_enabled, webhooks, buttons } = $derived(wiring.saved);
</script>

<!-- With tickets off, what is still wired stays in reach. -->
{#if project.board.enabled || api_enabled || webhooks.length + buttons.length > 0}
  <RestSection {wiring} />
  <WebhooksSection {wiring} />
  <ButtonsSection {wiring} />
{/if}
