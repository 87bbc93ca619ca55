<script lang="ts">
  import { Live } from '../../app/live.svelte';
  import { Memo } from '../../app/memos.svelte';
  import { router } from '../../app/router.svelte';
  import { useShared } from '../../app/shared.svelte';
  import { theTicket } from '../../app/topics';
  import {
    commands,
    type NewChat,
    type ProjectView,
    type TicketBrief,
    type Upload,
  } from '../../bindings';
  import { Badge, ErrorState } from '../../components';
  import { clip } from '../../lib/text';
  import PermissionSelect from '../permissions/PermissionSelect.svelte';
  import PresetSelect from '../presets/PresetSelect.svelte';
  import { agentName } from '../providers/agent-name';
  import ModelSelect from '../providers/ModelSelect.svelte';
  import NoAgentBanner from '../providers/NoAgentBanner.svelte';
  import { noneReady, currentProviderKey, startingProvider } from '../providers/providers';
  import ProviderSelect from '../providers/ProviderSelect.svelte';
  import Composer from './Composer.svelte';

  const PLACEHOLDER_TITLE_LENGTH = 48;

  type Choices = Pick<NewChat, 'provider' | 'model' | 'preset' | 'permission_mode'>;

  interface Props {
    project: ProjectView;
    ticket?: TicketBrief;
    onClearTicket?: () => unknown;
    /** One row high, above a board. */
    slim?: boolean;
  }

  let { project, ticket, onClearTicket, slim = false }: Props = $props();
  const { providers } = useShared();
  let composer = $state<Composer>();

  // On the board the text stays as the selection changes. A ticket's own page has its own draft.
  const draftKey = $derived(
    `new-chat:${project.id}${ticket && !onClearTicket ? `:${ticket.key.id}` : ''}`,
  );
  // Kept with the text, which must not come back under another permission mode.
  const stored = $derived.by(() => {
    const key = `draft-choices:${draftKey}`;
    return new Memo(() => key);
  });
  const chosen: Choices = $derived(JSON.parse(stored.value || '{}'));
  const projectId = $derived(project.id);
  const ticketId = $derived(ticket?.key.id);
  const fetched = new Live(
    async () => (ticketId ? commands.ticketGet({ project: projectId, id: ticketId }) : null),
    theTicket(() => ticket?.key),
  );
  const own = $derived(fetched.value?.key.id === ticketId ? fetched.value : undefined);
  const preferred = $derived(
    currentProviderKey(providers.value, own?.provider || project.provider),
  );
  const preferredModel = $derived(own?.provider ? own.model : own?.model || project.model);
  const isOnRunner = $derived(Boolean(own?.runner));
  const starting = $derived(isOnRunner ? preferred : startingProvider(providers.value, preferred));
  const hasNoAgent = $derived(!isOnRunner && noneReady(providers.value));
  const provider = $derived(chosen.provider ?? starting);
  // A saved model was chosen for its own provider.
  const model = $derived(
    chosen.model ?? (provider === (preferred ?? starting) ? preferredModel : ''),
  );
  const placeholder = $derived(
    ticket
      ? `Start a chat on “${clip(ticket.title, PLACEHOLDER_TITLE_LENGTH)}”`
      : `Start a chat in ${clip(project.name, PLACEHOLDER_TITLE_LENGTH)}`,
  );

  export function focus(): void {
    composer?.focus();
  }

  function newChat(text: string): NewChat {
    return {
      ...chosen,
      text,
      // Before the providers and the ticket are known, the engine chooses.
      ...(providers.value && (own || !ticket) && { provider, model }),
      project: project.id,
      ticket: ticket?.key.id,
    };
  }

  async function start(text: string, files: Upload[]) {
    const choices = stored;
    const id = await commands.chatStart({ ...newChat(text), files });
    choices.value = '';
    router.go({ page: 'chat', id });
  }

  function choose(choices: Choices) {
    stored.value = JSON.stringify({ ...chosen, ...choices });
  }

  function chooseProvider(key: string | undefined) {
    choose({ provider: key, ...(key !== provider && { model: null }) });
  }

  function clearTicket() {
    onClearTicket?.();
    focus();
  }
</script>

<div class="new-chat">
  {#if providers.error}
    <ErrorState compact error={providers.error} onretry={() => providers.refresh()} />
  {:else if providers.value && hasNoAgent}
    <NoAgentBanner providers={providers.value} />
  {/if}
  <Composer
    bind:this={composer}
    {draftKey}
    {slim}
    {placeholder}
    {provider}
    composing={{ type: 'new_chat', id: project.id }}
    upcoming={(text) => ({ new_chat: newChat(text) })}
    onsend={start}
  >
    {#snippet header()}
      {#if ticket}
        <div class="ticket">
          <Badge tone="accent">{ticket.key.id}</Badge>
          {#if !slim}<span class="truncate">{ticket.title}</span>{/if}
        </div>
      {/if}
    {/snippet}
    {#snippet controls()}
      {#if ticket && onClearTicket}<button type="button" class="muted" onclick={clearTicket}>
          Start without a ticket
        </button>{/if}
      <ProviderSelect
        label="Provider"
        variant="ghost"
        placeholder={isOnRunner
          ? 'First available'
          : hasNoAgent
            ? 'No agent'
            : 'Looking for agents…'}
        {isOnRunner}
        bind:value={() => provider ?? '', chooseProvider}
      />
      <ModelSelect
        label="Model"
        variant="ghost"
        {provider}
        bind:value={() => model, (model) => choose({ model })}
      />
      <PresetSelect
        label="Preset"
        variant="ghost"
        bind:value={() => chosen.preset ?? project.preset, (preset) => choose({ preset })}
      />
      <PermissionSelect
        label="Permissions"
        variant="ghost"
        bind:value={
          () => chosen.permission_mode ?? project.permission_mode,
          (mode) => choose({ permission_mode: mode === project.permission_mode ? null : mode })
        }
      />
    {/snippet}
  </Composer>
  {#if preferred && starting !== preferred}
    <p class="ui-hint" role="status">
      This {own?.provider ? 'ticket’s agent' : 'project’s default'}, {agentName(
        providers.value,
        preferred,
      )}, is unavailable. This chat will use {agentName(providers.value, provider ?? '')}; the saved
      choice stays as it is.
    </p>
  {/if}
</div>

<style>
  .new-chat {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    width: 100%;
  }
  .ticket {
    display: flex;
    align-items: center;
    gap: 8px;
    font-size: var(--text-sm);
  }
  button {
    flex: none;
    order: -1;
    margin: 0 8px;
    font-size: var(--text-sm);
    text-decoration: underline;
    text-underline-offset: 2px;
  }
  button:hover {
    color: var(--text);
  }
  p {
    padding: 0 13px;
  }
  @media (width < 640px) {
    .ticket {
      padding-top: 10px;
    }
  }
</style>
