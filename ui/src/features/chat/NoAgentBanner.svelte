<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy';
  import { attempt } from '../../app/attempt';
  import { copyText } from '../../app/copy';
  import { hrefOf } from '../../app/router.svelte';
  import { commands, type ProviderView } from '../../bindings';
  import { Banner, Button, IconButton } from '../../components';
  import { worthMending } from './providers';

  let { providers }: { providers: ProviderView[] } = $props();
</script>

<Banner tone="warn" title="No agent CLI is ready">
  {#each worthMending(providers) as { key, health } (key)}
    {const fix = $derived(health?.fix)}
    <p>{health?.problem}</p>
    {#if fix}
      <div class="fix surface">
        <code>{fix}</code>
        <IconButton
          icon={Copy}
          label="Copy command"
          size="sm"
          onclick={() => copyText(fix, 'Command')}
        />
      </div>
    {/if}
  {:else}
    <p>Every provider is switched off.</p>
  {/each}
  <p class="ui-hint">
    The board and notes work without one. To use another CLI, open
    <a href={hrefOf({ page: 'settings', section: 'providers' })}>provider settings</a>.
  </p>
  {#snippet actions()}
    <Button
      busy={providers.some((view) => view.checking)}
      onclick={() => attempt(commands.providerRecheck)}
    >
      Check again
    </Button>
  {/snippet}
</Banner>

<style>
  .fix {
    display: flex;
    align-items: center;
    gap: 8px;
    width: fit-content;
    margin: 5px 0;
    padding: 1px 1px 1px 8px;
    border-radius: var(--radius-sm);
  }
  a {
    text-decoration: underline;
    text-underline-offset: 2px;
  }
</style>
