<script lang="ts">
  import CornerDownLeft from '@lucide/svelte/icons/corner-down-left';
  import type { Snippet } from 'svelte';
  import { Memo } from '../../app/memos.svelte';
  import { Submission } from '../../app/submission.svelte';
  import { Button, TextArea } from '../../components';

  interface Props {
    /** Names the draft, which outlives the page. */
    draftKey: string;
    placeholder: string;
    sendLabel?: string;
    /** Throws to refuse: the text stays and the reason is shown. */
    onsend: (text: string) => Promise<unknown>;
    header?: Snippet;
    controls: Snippet;
    actions?: Snippet;
  }

  let {
    draftKey,
    placeholder,
    sendLabel = 'Send',
    onsend,
    header,
    controls,
    actions,
  }: Props = $props();
  const draft = $derived.by(() => {
    const key = `draft:${draftKey}`;
    return new Memo(() => key);
  });
  let box = $state<HTMLTextAreaElement>();
  const submission = new Submission();

  export function focus(): void {
    box?.focus();
  }

  async function send() {
    const memo = draft;
    const text = memo.value;
    if (!text.trim()) return;
    focus();
    await submission.run(async () => {
      await onsend(text);
      // What was typed while the message was being stored is the next draft.
      if (memo.value.startsWith(text)) memo.value = memo.value.slice(text.length);
    });
  }
</script>

<div class="composer surface" role="group" aria-label="Composer">
  {@render header?.()}
  <div class="text">
    <TextArea
      bind:ref={box}
      bind:value={draft.value}
      aria-label="Message"
      {placeholder}
      bare
      rows={1}
      maxRows={8}
      onEnter={send}
    />
  </div>
  {#if submission.error}<p class="error-text" role="alert">{submission.error.message}</p>{/if}
  <div class="bar">
    <div class="controls">{@render controls()}</div>
    {@render actions?.()}
    <Button
      variant="primary"
      iconEnd={CornerDownLeft}
      disabled={!draft.value.trim()}
      aria-busy={submission.busy}
      onclick={send}
    >
      {sendLabel}
    </Button>
  </div>
</div>

<style>
  .composer {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 10px 12px;
    border-radius: var(--radius-lg);
    transition: border-color var(--quick);
  }
  .composer:has(:global(textarea:focus)) {
    border-color: color-mix(in srgb, var(--accent) 55%, var(--line));
  }
  .text {
    padding: 2px 0;
    font-size: var(--text-lg);
  }
  .text :global(textarea::placeholder) {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .bar,
  .controls {
    display: flex;
    align-items: flex-end;
    gap: 6px 8px;
  }
  .controls {
    flex: 1;
    flex-wrap: wrap;
    min-width: 0;
  }
</style>
