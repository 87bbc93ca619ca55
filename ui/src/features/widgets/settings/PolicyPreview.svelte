<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import X from '@lucide/svelte/icons/x';
  import type { AppError, PolicyView, ProjectId, WidgetForm } from '../../../bindings';
  import { Badge, Loading, Section } from '../../../components';
  import sample from '../pages/sample.html?raw';
  import { abilities, MODES } from '../policy-words';
  import WidgetFrame from '../WidgetFrame.svelte';

  const TONES = { secure: 'ok', custom: 'info', unsecure: 'danger' } as const;

  interface Props {
    project: ProjectId | null;
    /** The last form that was valid, and its policy. */
    shown?: { form: WidgetForm; policy: PolicyView };
    error?: AppError;
  }

  let { project, shown, error }: Props = $props();
  const enforced = $derived(`${shown?.policy.csp} ${shown?.policy.sandbox}`);
</script>

<Section title="CSP preview" description="It follows your edits.">
  {#snippet actions()}
    {#if shown}<Badge tone={TONES[shown.policy.mode]}>{MODES[shown.policy.mode].label}</Badge>{/if}
  {/snippet}
  {#if shown}
    {const { form, policy } = $derived(shown)}
    <ul aria-label="What a widget can reach">
      {#each abilities(policy) as { allowed, text } (text)}
        <li class={{ muted: !allowed }}>
          {#if allowed}<Check size={14} />{:else}<X size={14} />{/if}{text}
        </li>
      {/each}
    </ul>
    <div>
      <h3 class="eyebrow">Sample widget</h3>
      <div class="sample">
        {#key enforced}
          <WidgetFrame
            subject={{ type: 'sample', project, form }}
            html={sample}
            title="Sample widget"
            place="sample"
          />
        {/key}
      </div>
    </div>
    <div>
      <h3 class="eyebrow">Effective policy</h3>
      <ul class="policy mono" aria-label="Effective policy">
        {#each [...policy.csp.split('; '), `sandbox ${policy.sandbox}`] as directive (directive)}
          {const [name, ...sources] = directive.split(' ')}
          <li><span class="muted">{name}</span> {sources.join(' ')}</li>
        {/each}
      </ul>
    </div>
  {/if}
  {#if error}
    <p class="muted">The preview waits for valid settings. {error.field ? '' : error.message}</p>
  {:else if !shown}
    <Loading />
  {/if}
</Section>

<style>
  li {
    overflow-wrap: anywhere;
  }
  ul:not(.policy) li {
    display: flex;
    gap: 8px;
    padding: 2px 0;
  }
  li :global(svg) {
    flex: none;
    margin-top: 2px;
  }
  h3 {
    margin-bottom: 8px;
  }
  .sample {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  .policy li {
    padding-left: 2ch;
    font-size: var(--text-xs);
    line-height: 1.6;
    text-indent: -2ch;
  }
</style>
