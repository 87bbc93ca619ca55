<script lang="ts">
  import { hrefOf } from '../../../app/router.svelte';
  import type { WidgetForm } from '../../../bindings';
  import { RadioGroup, Row, Section, Select, Switch, TextArea } from '../../../components';
  import { DIRECTIVES } from '../policy-words';
  import { LABELS, MODE_OPTIONS, REACHES } from './labels';

  interface Props {
    values: WidgetForm;
    /** The global hosts. Only a project has them. */
    inherited?: string[];
    hostError: string | null;
  }

  let { values, inherited, hostError }: Props = $props();
  const applies = $derived(!inherited || values.overrides);
  const isCustom = $derived(applies && values.mode === 'custom');

  function bound<Key extends keyof WidgetForm>(key: Key) {
    return (value?: WidgetForm[Key]) =>
      value !== undefined && Object.assign(values, { [key]: value });
  }
</script>

<Section title="Widget permissions" description="What an agent’s HTML may reach.">
  {#if inherited}
    <Row label={LABELS.overrides} hint={applies ? undefined : 'This project follows it as it is.'}>
      <Switch bind:checked={() => values.overrides, bound('overrides')} />
    </Row>
  {/if}
  {#if applies}
    <div>
      <RadioGroup
        label={LABELS.mode}
        options={MODE_OPTIONS}
        bind:value={() => values.mode, bound('mode')}
      />
    </div>
  {/if}
  {#if isCustom}
    {#each DIRECTIVES as { key } (key)}
      <Row label={LABELS[key]} hint={key.replace('_', '-')}>
        <Select options={REACHES} bind:value={() => values[key], bound(key)} />
      </Row>
    {/each}
    <Row label={LABELS.allow_popups} hint="They open in your browser, once you agree.">
      <Switch
        disabled={values.allow_popup_escape}
        bind:checked={() => values.allow_popups || values.allow_popup_escape, bound('allow_popups')}
      />
    </Row>
    <Row label={LABELS.allow_popup_escape} hint="They open in your browser without asking.">
      <Switch bind:checked={() => values.allow_popup_escape, bound('allow_popup_escape')} />
    </Row>
  {/if}
</Section>

<!-- The global hosts count in every mode, since a project's Custom policy starts from them. -->
{#if isCustom || !inherited || hostError}
  <Section
    title="Allowlist"
    description={inherited
      ? 'This project’s hosts are added to the global ones.'
      : 'For “Listed hosts” under Custom, here and in every project.'}
  >
    {#if inherited}
      <div class="inherited">
        <p>
          Global hosts
          <a class="muted" href={hrefOf({ page: 'settings', section: 'widgets' })}>
            Edit in Settings
          </a>
        </p>
        <ul class="muted" aria-label="Global hosts">
          {#each inherited as host, place (place)}
            <li class="mono">{host}</li>
          {:else}
            <li>None</li>
          {/each}
        </ul>
      </div>
    {/if}
    <Row
      stacked
      label={LABELS.allowlist}
      hint="One on each line, https only. *.example.org covers subdomains."
      error={hostError}
    >
      <TextArea
        mono
        rows={3}
        spellcheck={false}
        placeholder="tiles.example.org"
        bind:value={() => values.allowlist, bound('allowlist')}
      />
    </Row>
  </Section>
{/if}

<style>
  .inherited p {
    display: flex;
    justify-content: space-between;
    margin-bottom: 4px;
    font-weight: 500;
  }
  a {
    font-size: var(--text-sm);
    font-weight: 400;
    text-decoration: underline;
  }
  li {
    overflow-wrap: anywhere;
  }
</style>
