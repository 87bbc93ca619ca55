<script lang="ts">
  import { refetch } from '../../app/changes';
  import ConflictChoice from '../../app/ConflictChoice.svelte';
  import { Edits } from '../../app/edits.svelte';
  import FormPage from '../../app/FormPage.svelte';
  import { Submission } from '../../app/submission.svelte';
  import { commands, type ProjectView } from '../../bindings';
  import { Button } from '../../components';
  import ProjectGrants from '../chat/requests/ProjectGrants.svelte';
  import DeleteProject from './DeleteProject.svelte';
  import { ERROR_FIELDS, LABELS, patchOf, valuesOf } from './form';
  import MetaPreview from './MetaPreview.svelte';
  import PinnedChats from './PinnedChats.svelte';
  import ProjectFields from './ProjectFields.svelte';

  let { project }: { project: ProjectView } = $props();
  const saved = $derived(valuesOf(project));
  const edits = new Edits(
    () => `project-settings:${project.id}`,
    () => saved,
  );
  const submission = new Submission(...ERROR_FIELDS);
  const patch = $derived(patchOf(edits.changed, edits.values));
  // The engine tidies what it saves, which must not pass for a change made elsewhere.
  const conflicts = $derived(submission.busy ? [] : edits.conflicts);
  const canSave = $derived(edits.dirty && conflicts.length === 0);

  async function save() {
    if (!canSave) return;
    await submission.run(async () => {
      const sent = edits.changed;
      await commands.projectUpdate(project.id, patch);
      await refetch([{ type: 'everything' }]);
      edits.settle(sent);
    });
  }

  function discard() {
    edits.discard();
    submission.error = undefined;
  }
</script>

<FormPage>
  {#each conflicts as key (key)}
    <ConflictChoice
      subject="“{LABELS[key]}”"
      mine={String(edits.values[key])}
      theirs={String(saved[key])}
      onKeepMine={() => edits.keepMine(key)}
      onTakeTheirs={() => edits.takeTheirs(key)}
    />
  {/each}
  <ProjectFields {edits} {submission} {project} onsubmit={save} />
  <ProjectGrants {project} />
  <PinnedChats chats={project.pinned_chats} />
  <MetaPreview id={project.id} {patch} />
  {#if !project.protected}<DeleteProject {project} ondeleted={discard} />{/if}
  {#snippet footer()}
    {#if submission.otherError}
      <p class="error-text" role="alert">{submission.otherError}</p>
    {:else}
      <p class="muted" role="status">
        {#if conflicts.length > 0}
          Something was changed elsewhere. Choose a version at the top of this page.
        {:else}
          {edits.dirty ? 'Unsaved changes' : 'All changes are saved'}
        {/if}
      </p>
    {/if}
    {#if edits.dirty}<Button variant="ghost" onclick={discard}>Discard</Button>{/if}
    <Button variant="primary" busy={submission.busy} disabled={!canSave} onclick={save}>
      Save
    </Button>
  {/snippet}
</FormPage>

<style>
  p {
    flex: 1;
  }
</style>
