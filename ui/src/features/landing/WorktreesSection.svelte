<script lang="ts">
  import FolderInput from '../../app/FolderInput.svelte';
  import { Live } from '../../app/live.svelte';
  import Loaded from '../../app/Loaded.svelte';
  import { TypedSetting } from '../../app/typed-setting.svelte';
  import { commands } from '../../bindings';
  import { Button, Row, Section } from '../../components';

  const worktrees = new Live(commands.worktreesGet);
  const typed = new TypedSetting(() => worktrees.value?.chosen ?? '', save);

  async function save(to: string) {
    await commands.settingsEdit({ set: 'worktrees_folder', to });
    await worktrees.refresh();
  }
</script>

<Section
  title="Worktrees"
  description="With branches on, each ticket works in a checkout of its own."
>
  <Loaded from={worktrees} compact>
    {#snippet children({ chosen, folder })}
      <Row
        label="Worktrees folder"
        hint="A change holds for new worktrees. Choose a folder that no sync service copies, or leave it empty for the usual one."
        error={typed.error}
        stacked
      >
        <FolderInput
          bind:value={typed.value}
          dialogTitle="Choose the worktrees folder"
          placeholder={chosen ? '' : folder}
          onEnter={typed.save}
        />
        {#if typed.value !== chosen}
          <Button variant="primary" onclick={typed.save}>Save</Button>
        {/if}
      </Row>
    {/snippet}
  </Loaded>
</Section>
