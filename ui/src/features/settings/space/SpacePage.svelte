<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import { onMount } from 'svelte';
  import FormPage from '../../../app/FormPage.svelte';
  import PageHeader from '../../../app/PageHeader.svelte';
  import { hrefOf } from '../../../app/routes';
  import { Banner, Button, ErrorState, Loading } from '../../../components';
  import { plural } from '../../../lib/text';
  import Kinds from './Kinds.svelte';
  import Largest from './Largest.svelte';
  import Leftovers from './Leftovers.svelte';
  import { measurement } from './measurement.svelte';
  import Total from './Total.svelte';

  const space = $derived(measurement.value);

  onMount(() => void measurement.take());
</script>

<PageHeader>
  <a class="muted" href={hrefOf({ page: 'settings' })}>Settings</a>
  <span class="muted" aria-hidden="true">/</span>
  <h1>Disk space</h1>
</PageHeader>
{#if measurement.error}
  <ErrorState
    title="The space could not be measured"
    error={measurement.error}
    onretry={measurement.take}
  />
{:else if space}
  <FormPage>
    <Total {space}>
      <Button icon={RefreshCw} busy={measurement.busy} onclick={measurement.take}>
        Measure again
      </Button>
    </Total>
    {#if space.unreadable > 0}
      <Banner>
        {plural(space.unreadable, 'folder or repository', 'folders or repositories')} could not be read,
        so the true total is higher.
      </Banner>
    {/if}
    <Kinds
      title="Your content"
      description="It stays for as long as you want it."
      rows={space.kinds.filter((row) => row.is_yours)}
      total={space.total}
    />
    <Largest items={space.largest} />
    <Leftovers items={space.leftovers} />
    <Kinds
      title="Sconce’s own files"
      description="Each has a bound, and needs no cleaning."
      rows={space.kinds.filter((row) => !row.is_yours)}
      total={space.total}
    />
  </FormPage>
{:else}
  <Loading label="Measuring… You can go on working meanwhile." />
{/if}

<style>
  a:hover {
    color: var(--text);
  }
  @media (pointer: coarse) {
    a {
      line-height: var(--target);
    }
  }
</style>
