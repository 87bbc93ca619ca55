<script lang="ts">
  import ChartColumn from '@lucide/svelte/icons/chart-column';
  import Pin from '@lucide/svelte/icons/pin';
  import Settings from '@lucide/svelte/icons/settings';
  import type { Snippet } from 'svelte';
  import PageHeader from '../../app/PageHeader.svelte';
  import { router } from '../../app/router.svelte';
  import type { ProjectView } from '../../bindings';
  import { Button } from '../../components';
  import { tooltip } from '../../lib/tooltip';
  import { openFolder, togglePin } from './actions';

  let { project, views }: { project: ProjectView; views?: Snippet } = $props();
  const pinLabel = $derived(project.pinned ? 'Pinned as default' : 'Pin as default');
</script>

<PageHeader>
  <span aria-hidden="true">{project.icon}</span>
  <h1 class="truncate" title={project.name}>{project.name}</h1>
  <div class="folder">
    <button
      type="button"
      class={['truncate muted', { mono: !project.folder.managed, missing: project.folder.missing }]}
      onclick={() => openFolder(project)}
      {@attach tooltip(`Open ${project.folder.shown} in the file manager`)}
    >
      {project.folder.managed ? 'Managed folder' : project.folder.shown}
    </button>
  </div>
  {#snippet actions()}
    {@render views?.()}
    <Button
      icon={Pin}
      aria-label={pinLabel}
      class={{ 'is-pinned': project.pinned }}
      onclick={() => togglePin(project)}
      {@attach tooltip(
        project.pinned
          ? 'Sconce opens here. Click to unpin.'
          : 'Pin as default, so that Sconce opens here',
      )}
    >
      <span class="wide">{pinLabel}</span>
    </Button>
    <Button
      icon={ChartColumn}
      aria-label="Usage"
      onclick={() => router.go({ page: 'usage', id: project.id })}
      {@attach tooltip('Tokens and cost')}
    >
      <span class="wide">Usage</span>
    </Button>
    <Button icon={Settings} onclick={() => router.go({ page: 'project-settings', id: project.id })}>
      Settings
    </Button>
  {/snippet}
</PageHeader>

<style>
  .folder {
    display: flex;
    flex: 1 1 0;
    min-width: 72px;
    overflow: hidden;
  }
  button {
    padding: 2px 4px;
    border-radius: var(--radius-sm);
    font-size: var(--text-sm);
    outline-offset: -2px;
  }
  button:hover {
    background: var(--hover);
  }
  .missing {
    text-decoration: line-through;
  }
  :global(.is-pinned svg) {
    color: var(--accent);
    fill: currentColor;
  }
  @media (width < 1040px) {
    .wide {
      display: none;
    }
  }
</style>
