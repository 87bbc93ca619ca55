<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { attempt } from '../../app/attempt';
  import { Live } from '../../app/live.svelte';
  import { Optimistic } from '../../app/optimistic.svelte';
  import { useShared } from '../../app/shared.svelte';
  import { commands, type Overview } from '../../bindings';
  import { Button, RadioGroup, Row, Section, Switch } from '../../components';
  import PauseAutomation from './PauseAutomation.svelte';

  const THEMES = [
    { value: 'system', label: 'System' },
    { value: 'light', label: 'Light' },
    { value: 'dark', label: 'Dark' },
  ] as const;

  let { overview }: { overview: Overview } = $props();
  const shared = useShared();
  const registered = new Live(commands.startAtLoginGet);

  const theme = new Optimistic(
    () => overview.theme,
    (to) => shared.editSetting({ set: 'theme', to }),
  );
  const closeToTray = new Optimistic(
    () => overview.close_to_tray,
    (to) => shared.editSetting({ set: 'close_to_tray', to }),
  );
  const startAtLogin = new Optimistic(
    () => registered.value ?? false,
    (enabled) => commands.startAtLoginSet(enabled).then(() => registered.refresh()),
  );
</script>

<Section title="Window">
  <Row label="Theme">
    <RadioGroup label="Theme" horizontal options={THEMES} bind:value={theme.value} />
  </Row>
  <Row label="Close to tray" hint="Agents keep running when the window closes. Needs a tray.">
    <Switch bind:checked={closeToTray.value} />
  </Row>
  <Row label="Start at login" error={registered.error?.message}>
    <Switch bind:checked={startAtLogin.value} disabled={registered.value === undefined} />
  </Row>
</Section>

<Section title="Automation"><PauseAutomation /></Section>

<Section title="Data folder" description="Projects, chats, tickets and notes are plain files here.">
  <div class="folder">
    <code>{overview.data_folder}</code>
    <Button icon={FolderOpen} onclick={() => attempt(commands.openFolder(null))}>
      Open data folder
    </Button>
  </div>
</Section>

<style>
  .folder {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 24px;
    overflow-wrap: anywhere;
  }
</style>
