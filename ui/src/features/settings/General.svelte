<script lang="ts">
  import Archive from '@lucide/svelte/icons/archive';
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import HardDrive from '@lucide/svelte/icons/hard-drive';
  import OpenDataFolder from '../../app/OpenDataFolder.svelte';
  import { Optimistic } from '../../app/optimistic.svelte';
  import { rights } from '../../app/rights.svelte';
  import { router } from '../../app/router.svelte';
  import { useShared } from '../../app/shared.svelte';
  import { backend } from '../../backend';
  import type { Overview } from '../../bindings';
  import { Button, RadioGroup, Row, Section } from '../../components';
  import WorktreesSection from '../landing/WorktreesSection.svelte';
  import { backup } from './backup.svelte';
  import DesktopRows from './DesktopRows.svelte';
  import EditorSection from './EditorSection.svelte';
  import PauseAutomation from './PauseAutomation.svelte';
  import AutomationLimit from './AutomationLimit.svelte';
  import { DISK_SPACE, THEMES } from './sections';

  let { overview }: { overview: Overview } = $props();
  const shared = useShared();

  const theme = new Optimistic(
    () => overview.theme,
    (to) => shared.editSetting({ set: 'theme', to }),
  );
</script>

<Section title="Window">
  <Row label="Theme">
    <RadioGroup label="Theme" horizontal options={THEMES} bind:value={theme.value} />
  </Row>
  {#if backend.desktop}<DesktopRows {overview} desktop={backend.desktop} />{/if}
</Section>

<Section title="Automation">
  <PauseAutomation />
  <AutomationLimit
    setting="max_unattended_turns"
    saved={overview.max_unattended_turns}
    label="Unattended turns in a row"
    hint="After this many on a ticket with no person involved, it pauses and asks."
  />
  <AutomationLimit
    setting="max_silent_minutes"
    saved={overview.max_silent_minutes}
    label="Minutes of silence"
    hint="An unattended turn with no output and no running command for this long is stopped as stuck."
  />
</Section>

<Section title="Data folder" description="Projects, chats, tickets and notes are plain files here.">
  <div class="folder">
    <code>{overview.data_folder}</code>
    <OpenDataFolder icon={FolderOpen} />
  </div>
  <div class="folder">
    <p class="ui-hint">
      A backup is one file with all of it, except tokens and other secrets. To restore one, quit
      Sconce and run <code>sconce restore FILE --replace</code>.
    </p>
    {#if rights.may_run_commands}
      <Button icon={Archive} busy={backup.busy} onclick={backup.save}>Back up…</Button>
    {/if}
  </div>
  <div class="folder">
    <p class="ui-hint">See what takes the space here, in worktrees and in your repositories.</p>
    <Button icon={HardDrive} onclick={() => router.go({ page: 'settings', section: DISK_SPACE })}>
      Disk space
    </Button>
  </div>
</Section>

{#if backend.desktop}{#if rights.may_run_commands}
    <EditorSection saved={overview.editor} />
  {/if}{/if}

<WorktreesSection />

<style>
  .folder {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 24px;
    overflow-wrap: anywhere;
  }
</style>
