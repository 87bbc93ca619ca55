<script lang="ts">
  import type { ProjectId, TicketBrief, TicketId } from '../../bindings';
  import TicketPage from '../ticket/TicketPage.svelte';
  import ProjectLanding from './ProjectLanding.svelte';
  import WithProject from './WithProject.svelte';

  let { id, ticket, section }: { id: ProjectId; ticket?: TicketId; section?: string } = $props();
  let selected = $state<TicketBrief>();
</script>

<WithProject {id}>
  {#snippet children(project)}
    <!-- Unlike {#key}, this leaves a closed page its own id. -->
    {#each ticket ? [ticket] : [] as open (open)}
      <TicketPage {project} id={open} />
    {:else}
      <ProjectLanding {project} {section} bind:selected />
    {/each}
  {/snippet}
</WithProject>
