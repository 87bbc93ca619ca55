<script lang="ts">
  import { Optimistic } from '../../app/optimistic.svelte';
  import { useShared } from '../../app/shared.svelte';
  import type { AgentTool, ToolSwitches } from '../../bindings';
  import { Row, Section, Switch } from '../../components';

  const PURPOSES: Record<AgentTool, string> = {
    ticket_list: 'List a project’s tickets',
    ticket_mine: 'List the tickets assigned to you',
    ticket_search: 'Search a project’s tickets',
    ticket_get: 'Read a ticket',
    ticket_create: 'Create a ticket',
    ticket_update: 'Change a ticket',
    ticket_attach_session: 'Attach a chat to a ticket',
    ticket_detach_session: 'Detach a chat from a ticket',
    ticket_settings_get: 'Read a board’s settings',
    ticket_settings_set: 'Change a board’s settings',
    session_untracked: 'List chats that are on no ticket',
    notes_list: 'Read notes',
    notes_search: 'Search a project’s notes',
    notes_add: 'Add a note',
    notes_update: 'Edit a note',
    notes_check: 'Tick or untick a task',
    notes_delete: 'Delete a note',
  };
  const TOOLS = Object.keys(PURPOSES) as AgentTool[];
  const GROUPS = [
    { key: 'tickets', title: 'Tickets', description: 'These tools never ask for permission.' },
    { key: 'notes', title: 'Notes', description: 'No tool reads or changes a hidden note.' },
  ] as const;

  let { saved }: { saved: ToolSwitches } = $props();
  const shared = useShared();
  const switches = new Optimistic(
    () => saved,
    (to) => shared.editSetting({ set: 'tools', to }),
  );
  const change = (part: Partial<ToolSwitches>) => (switches.value = { ...switches.value, ...part });
  const groupOf = (tool: AgentTool) => (tool.startsWith('notes_') ? 'notes' : 'tickets');

  function allow(tool: AgentTool, on?: boolean) {
    const others = switches.value.off.filter((other) => other !== tool);
    change({ off: on ? others : [...others, tool] });
  }
</script>

{#each GROUPS as { key, title, description } (key)}
  {const granted = $derived(switches.value[key])}
  <Section {title} {description}>
    <Row label="Let agents use {key}">
      <Switch bind:checked={() => granted, (on) => change({ [key]: on })} />
    </Row>
    <ul>
      {#each TOOLS.filter((tool) => groupOf(tool) === key) as tool (tool)}
        <li class={{ muted: !granted }}>
          <label for="tool-{tool}">{PURPOSES[tool]}</label>
          <code class="muted">{tool}</code>
          <Switch
            id="tool-{tool}"
            disabled={!granted}
            bind:checked={
              () => granted && !switches.value.off.includes(tool), (on) => allow(tool, on)
            }
          />
        </li>
      {/each}
    </ul>
  </Section>
{/each}

<style>
  li {
    display: flex;
    align-items: center;
    gap: 16px;
    height: 30px;
  }
  label {
    flex: 1;
  }
</style>
