<script lang="ts">
  import { Live } from '../../app/live.svelte';
  import Loaded from '../../app/Loaded.svelte';
  import { commands, type ChannelView } from '../../bindings';
  import { Fold } from '../../components';
  import Copyable from '../integrations/Copyable.svelte';
  import { hasTokens } from './channels';
  import Steps from './Steps.svelte';
  import TokenInput from './TokenInput.svelte';

  let { channel }: { channel: ChannelView } = $props();
  const manifest = new Live(commands.slackManifest);
</script>

<Fold label="Set-up and tokens" startsOpen={!hasTokens(channel)}>
  <Steps>
    {#if channel.kind === 'slack'}
      <li>
        <p>
          At <span class="mono">api.slack.com/apps</span>, choose <b>Create New App</b>, then
          <b>From a manifest</b>, and paste this.
        </p>
        <div class="manifest">
          <Loaded from={manifest} compact>
            {#snippet children(text)}<Copyable {text} what="manifest" />{/snippet}
          </Loaded>
        </div>
      </li>
      <li>
        <p>
          Under <b>Basic Information → App-Level Tokens</b>, generate a token with the scope
          <span class="mono">connections:write</span>.
        </p>
        <TokenInput {channel} which="app_token" label="App token" placeholder="xapp-…" />
      </li>
      <li>
        <p>Under <b>Install App</b>, install it to your workspace and copy the bot’s token.</p>
        <TokenInput {channel} which="bot_token" label="Bot token" placeholder="xoxb-…" />
      </li>
      <li>
        Send the app a direct message, or invite it to a channel and mention it. Then admit yourself
        below.
      </li>
    {:else}
      <li>
        In Telegram, send <span class="mono">/newbot</span> to <b>@BotFather</b>, and name your bot.
      </li>
      <li>
        <p>Copy the token that it answers with.</p>
        <TokenInput {channel} which="bot_token" label="Bot token" placeholder="123456:ABC…" />
      </li>
      <li>Send your bot a message. Then admit yourself below.</li>
      <li>
        For groups, send <span class="mono">/setprivacy</span> to @BotFather and choose
        <b>Disable</b> before you add the bot, so that it sees when it is mentioned.
      </li>
    {/if}
  </Steps>
</Fold>

<style>
  .manifest :global(output) {
    max-height: 112px;
    overflow-y: auto;
  }
</style>
