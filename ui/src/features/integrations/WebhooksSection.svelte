<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import type { Webhook } from '../../bindings';
  import { Button, Section } from '../../components';
  import { BLANK_WEBHOOK } from './integrations';
  import WebhookDialog from './WebhookDialog.svelte';
  import WebhookRow from './WebhookRow.svelte';
  import type { Wiring } from './wiring.svelte';

  let { wiring }: { wiring: Wiring } = $props();
  let editing = $state.raw<Webhook>();
</script>

<Section
  title="Webhooks"
  description="Each change to a ticket is posted to these. What cannot be delivered is tried again for three days."
>
  {#snippet actions()}
    <Button icon={Plus} onclick={() => (editing = BLANK_WEBHOOK)}>Add webhook</Button>
  {/snippet}
  {#each wiring.saved.webhooks as webhook (webhook.id)}
    <WebhookRow {wiring} {webhook} onedit={() => (editing = webhook)} />
  {:else}
    <p class="muted">No webhooks yet.</p>
  {/each}
</Section>

{#if editing}
  <WebhookDialog {wiring} webhook={editing} onclose={() => (editing = undefined)} />
{/if}
