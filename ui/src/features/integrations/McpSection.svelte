<script lang="ts">
  import { Live } from '../../app/live.svelte';
  import Loaded from '../../app/Loaded.svelte';
  import { commands, type McpSetup } from '../../bindings';
  import { Field, Section, Tabs, type Option } from '../../components';
  import Copyable from './Copyable.svelte';

  const CLIENTS: Option<keyof McpSetup>[] = [
    { value: 'claude', label: 'Claude' },
    { value: 'codex', label: 'Codex' },
    { value: 'gemini', label: 'Gemini' },
    { value: 'json', label: 'Others' },
  ];

  const setup = new Live(commands.mcpSetup);
  let client = $state<keyof McpSetup>('claude');
</script>

<Section
  title="Agents outside Sconce"
  description="An agent in your terminal or editor can use the same tickets and notes, over MCP. It needs no token, and works while Sconce is closed."
>
  <div class="setup">
    <Loaded from={setup} compact>
      {#snippet children(lines)}
        <div class="clients">
          <Tabs label="Agent" variant="segmented" options={CLIENTS} bind:value={client} />
        </div>
        <Field label={client === 'json' ? 'Add this to its MCP configuration' : 'Run this once'}>
          <Copyable text={lines[client]} what={client === 'json' ? 'configuration' : 'command'} />
        </Field>
      {/snippet}
    </Loaded>
  </div>
</Section>

<style>
  .setup {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
  }
  .clients {
    justify-self: start;
  }
</style>
