<script lang="ts">
  import { attempt } from '../../app/attempt';
  import { commands, type Answer, type RequestView, type SessionId } from '../../bindings';
  import { Button } from '../../components';
  import CodeText from './CodeText.svelte';
  import { readable } from './tool-wording';

  const QUESTIONS = new Map([
    ['shell', 'Run this command?'],
    ['edit', 'Make this edit?'],
    ['read', 'Read this file?'],
    ['search', 'Run this search?'],
    ['fetch', 'Fetch this from the web?'],
  ]);

  interface Props {
    chat: SessionId;
    request: RequestView;
    folder: string;
  }

  let { chat, request, folder }: Props = $props();
  let answering = $state<Answer>();
  const call = $derived(request.call);
  const question = $derived(QUESTIONS.get(call.kind) ?? `Use ${call.name}?`);
  // Whatever decides the call's effect must be on show.
  const subjectSaysAll = $derived(call.subject && call.kind !== 'edit' && QUESTIONS.has(call.kind));

  async function answer(decision: Answer, { detail: clicks }: MouseEvent) {
    // The second half of a double click could land on the next request.
    if (answering || clicks > 1) return;
    answering = decision;
    if (!(await attempt(commands.agentAnswer(chat, request.id, decision)))) answering = undefined;
  }
</script>

<section class="surface" aria-label="Permission request">
  <h3 aria-live="polite">{question}</h3>
  {#if call.subject}<CodeText text={call.subject} label="Subject" />{/if}
  {#if call.diff}
    <CodeText text={call.diff} label="Changes" diff />
  {:else if call.input && !subjectSaysAll}
    <CodeText text={readable(call.input)} label="Input" />
  {/if}
  <div class="answers">
    <Button
      variant="primary"
      busy={answering === 'allow'}
      onclick={(click) => answer('allow', click)}
    >
      Allow
    </Button>
    <Button busy={answering === 'deny'} onclick={(click) => answer('deny', click)}>Deny</Button>
    <span class="folder muted">in {folder}</span>
  </div>
</section>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 11px 12px;
    border-color: var(--accent);
    border-radius: var(--radius-lg);
    box-shadow: 0 0 0 1px var(--accent);
  }
  h3,
  .folder {
    overflow-wrap: anywhere;
  }
  .answers {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  .folder {
    margin-left: auto;
    padding-left: 16px;
    font-size: var(--text-sm);
    text-align: right;
  }
</style>
