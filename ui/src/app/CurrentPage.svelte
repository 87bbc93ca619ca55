<script lang="ts">
  import type { Overview } from '../bindings';
  import { ErrorState } from '../components';
  import ChatPage from '../features/chat/ChatPage.svelte';
  import NeedsPage from '../features/needs/NeedsPage.svelte';
  import ChatsPage from '../features/projects/ChatsPage.svelte';
  import NewProjectPage from '../features/projects/NewProjectPage.svelte';
  import ProjectPage from '../features/projects/ProjectPage.svelte';
  import ProjectSettingsPage from '../features/projects/ProjectSettingsPage.svelte';
  import WithProject from '../features/projects/WithProject.svelte';
  import SettingsPage from '../features/settings/SettingsPage.svelte';
  import UsagePage from '../features/usage/UsagePage.svelte';
  import { router, type Route } from './router.svelte';

  let { overview }: { overview: Overview } = $props();

  const subjectOf = (route: Route) => ('id' in route ? `${route.page} ${route.id}` : route.page);
</script>

<!-- Unlike {#key}, this leaves a closed page its own route, for commands that it still awaits. -->
{#each [router.route] as route (subjectOf(route))}
  <svelte:boundary onerror={(error) => reportError(error)}>
    {#if route.page === 'project'}
      <ProjectPage id={route.id} ticket={route.ticket} section={route.section} />
    {:else if route.page === 'project-settings'}
      <ProjectSettingsPage id={route.id} section={route.section} />
    {:else if route.page === 'usage'}
      <WithProject id={route.id}>
        {#snippet children(project)}<UsagePage {project} />{/snippet}
      </WithProject>
    {:else if route.page === 'needs-you'}
      <NeedsPage />
    {:else if route.page === 'new-project'}
      <NewProjectPage />
    {:else if route.page === 'chat'}
      <ChatPage id={route.id} />
    {:else if route.page === 'chats'}
      <ChatsPage section={route.section} />
    {:else if route.page === 'settings'}
      <SettingsPage {overview} section={route.section} />
    {/if}
    {#snippet failed(error, reset)}
      <ErrorState title="This page could not be shown" {error} onretry={reset} />
    {/snippet}
  </svelte:boundary>
{/each}
