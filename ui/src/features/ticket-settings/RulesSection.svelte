<script lang="ts">
  import { untrack } from 'svelte';
  import { Live } from '../../app/live.svelte';
  import { Submission } from '../../app/submission.svelte';
  import { commands, type Verdict } from '../../bindings';
  import { Select, TextInput } from '../../components';
  import type { BoardForm } from './board-form.svelte';
  import OrderedList from './OrderedList.svelte';
  import { RULES } from './parts';
  import { CHANNEL_KINDS, ORIGINS } from './rule-options';
  import RuleRow from './RuleRow.svelte';
  import SettingsSection from './SettingsSection.svelte';

  let { form }: { form: BoardForm } = $props();
  const edit = untrack(() => form).edit(RULES);
  const submission = new Submission();
  const rules = $derived(edit.value);

  let text = $state('');
  let origin = $state('ui');
  let kind = $state('');
  const trial = new Live(async () =>
    text.trim()
      ? commands.boardTryRules(rules, { origin, channel_kind: kind || null, text })
      : undefined,
  );
  const verdict = $derived(trial.error ? undefined : trial.value);

  function wording({ rule, title }: Verdict): string {
    if (rule === null) return 'No rule matches: no ticket.';
    if (title === null) return `Rule ${rule + 1} decides. It is disabled: no ticket.`;
    return `Rule ${rule + 1} decides: a ticket titled “${title}”.`;
  }
</script>

<SettingsSection
  title="Auto-create rules"
  description="A new chat’s first message is tried against these in order, and the first match decides. If that rule is disabled there is no ticket, so a disabled rule above a broader one makes an exception."
  parts={[edit]}
  {form}
  {submission}
>
  <OrderedList
    bind:items={() => rules, (items) => (edit.value = items)}
    noun="rule"
    nameOf={(_, place) => `rule ${place + 1}`}
    create={() => ({ origin: '*', channel_kind: '', match: '', title: '', enabled: true })}
    highlighted={verdict?.rule}
  >
    {#snippet row(rule, onchange, place)}<RuleRow {rule} number={place + 1} {onchange} />{/snippet}
  </OrderedList>
  {#if rules.length > 0}
    <div class="trial" role="group" aria-label="Try a message">
      <h3>Try a message</h3>
      <TextInput
        aria-label="First message"
        placeholder="A chat’s first message"
        bind:value={text}
      />
      <Select label="From" options={ORIGINS} bind:value={origin} />
      <Select
        label="Kind"
        options={[{ value: '', label: 'No channel kind' }, ...CHANNEL_KINDS]}
        bind:value={kind}
      />
      <p role="status" class={{ 'error-text': trial.error, 'ui-hint': !verdict && !trial.error }}>
        {trial.error?.message ??
          (verdict ? wording(verdict) : 'Uses the rules as they are here, saved or not.')}
      </p>
    </div>
  {/if}
</SettingsSection>

<style>
  .trial {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 110px 144px;
    gap: 6px;
  }
  h3,
  p {
    grid-column: 1 / -1;
    min-height: 19px;
    overflow-wrap: anywhere;
  }
  h3 {
    font-weight: 500;
  }
</style>
