<script lang="ts">
  import FormPage from '../../app/FormPage.svelte';
  import PageHeader from '../../app/PageHeader.svelte';
  import PageTabs from '../../app/PageTabs.svelte';
  import { rights } from '../../app/rights.svelte';
  import type { Overview } from '../../bindings';
  import Channels from '../channels/Channels.svelte';
  import Devices from '../devices/Devices.svelte';
  import ApiSettings from '../integrations/ApiSettings.svelte';
  import People from '../people/People.svelte';
  import Presets from '../presets/Presets.svelte';
  import Providers from '../providers/Providers.svelte';
  import Runners from '../runners/settings/Runners.svelte';
  import WidgetSettings from '../widgets/settings/WidgetSettings.svelte';
  import General from './General.svelte';
  import PoolLimits from './PoolLimits.svelte';
  import { DISK_SPACE, settingsSections } from './sections';
  import SpacePage from './space/SpacePage.svelte';
  import Tools from './Tools.svelte';
  import WickImport from './WickImport.svelte';

  let { overview, section }: { overview: Overview; section?: string } = $props();
  const sections = $derived(settingsSections());
  const shown = $derived((sections.find(({ value }) => value === section) ?? sections[0])?.value);
</script>

{#if section === DISK_SPACE && rights.is_owner}
  <SpacePage />
{:else}
  <PageHeader><h1>Settings</h1></PageHeader>
  <PageTabs
    label="Settings"
    options={sections}
    value={shown ?? ''}
    to={(section) => ({ page: 'settings', section })}
  />
  {#key shown}
    {#if shown === 'widgets'}<WidgetSettings />{:else}
      <FormPage>
        {#if shown === 'general'}
          <General {overview} />
        {:else if shown === 'providers'}
          <Providers />
          <PoolLimits saved={overview.pool} />
        {:else if shown === 'runners'}
          <Runners />
        {:else if shown === 'presets'}
          <Presets />
        {:else if shown === 'people'}
          <People />
        {:else if shown === 'tools'}
          <Tools saved={overview.tools} />
        {:else if shown === 'channels'}
          <Channels />
        {:else if shown === 'devices'}
          <Devices />
        {:else if shown === 'api'}
          <ApiSettings />
        {:else}
          <WickImport />
        {/if}
      </FormPage>{/if}
  {/key}
{/if}
