// The three model APIs. `read` turns a request body into `{system, messages, tools}`; `stream` writes a reply;
// `limit` gives its refusal at a usage limit, `{status = 429, headers, body}`.
// `out` has `event(type, data)`, `data(value)` and `play(block, send)`, which sends a block's deltas.
import { randomUUID } from 'node:crypto';

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
const parts = (content) => (typeof content === 'string' ? [{ text: content }] : (content ?? []));
const textOf = (content) =>
  parts(content)
    .map(({ text = '' }) => text)
    .join('\n');

const image = (role, mime) => ({ role, text: '', image: mime });

const anthropic = {
  name: 'anthropic',
  route: /\/messages$/,

  read: (body) => ({
    system: textOf(body.system),
    tools: (body.tools ?? []).map(({ name }) => ({ name })),
    messages: body.messages.flatMap(({ role, content }) =>
      parts(content).flatMap((part) => {
        if (part.type === 'tool_result') return [{ role: 'tool', text: textOf(part.content) }];
        if (part.type === 'image') return [image(role, part.source.media_type)];
        return part.text === undefined ? [] : [{ role, text: part.text }];
      }),
    ),
  }),

  limit({ resetsAt, secondsLeft }) {
    const error = (type, message) => ({ type: 'error', error: { type, message } });
    if (!resetsAt) {
      const message = 'You have reached your specified workspace API usage limits.';
      return { status: 400, body: error('invalid_request_error', message) };
    }
    return {
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
        'anthropic-ratelimit-unified-reset': resetsAt,
        'retry-after': secondsLeft,
      },
      body: error('rate_limit_error', "This request would exceed your account's rate limit."),
    };
  },

  async stream({ blocks, tokens }, out, body) {
    const usage = {
      input_tokens: tokens.input - tokens.written,
      cache_creation_input_tokens: tokens.written,
      cache_read_input_tokens: tokens.cached,
      output_tokens: 1,
    };
    const message = {
      id: newId('msg'),
      type: 'message',
      role: 'assistant',
      model: body.model,
      content: [],
      usage,
    };
    out.event('message_start', { message });
    for (const [index, block] of blocks.entries()) {
      const open = (content_block) => out.event('content_block_start', { index, content_block });
      const add = (delta) => out.event('content_block_delta', { index, delta });
      if (block.type === 'call') {
        open({ type: 'tool_use', id: newId('toolu'), name: block.name, input: {} });
        add({ type: 'input_json_delta', partial_json: JSON.stringify(block.args) });
      } else {
        open({ type: block.type, [block.type]: '' });
        await out.play(block, (text) => add({ type: `${block.type}_delta`, [block.type]: text }));
        if (block.type === 'thinking') add({ type: 'signature_delta', signature: 'c2NyaXB0ZWQ=' });
      }
      out.event('content_block_stop', { index });
    }
    const stop_reason = blocks.at(-1).type === 'call' ? 'tool_use' : 'end_turn';
    out.event('message_delta', { delta: { stop_reason }, usage: { output_tokens: tokens.output } });
    out.event('message_stop', {});
  },
};

const openai = {
  name: 'openai',
  route: /\/responses$/,

  read: (body) => ({
    system: [
      body.instructions,
      ...body.input.filter(({ role }) => role === 'developer').map((item) => textOf(item.content)),
    ].join('\n'),
    tools: (body.tools ?? []).flatMap((tool) =>
      tool.type === 'namespace'
        ? tool.tools.map(({ name }) => ({ name, namespace: tool.name }))
        : [{ name: tool.name ?? tool.type }],
    ),
    messages: body.input.flatMap(({ type, role, content, output }) => {
      if (type === 'function_call_output') return [{ role: 'tool', text: textOf(output) }];
      return role === 'user' || role === 'assistant'
        ? parts(content).map(({ text = '', image_url }) =>
            image_url ? image(role, /^data:([^;]*)/.exec(image_url)?.[1]) : { role, text },
          )
        : [];
    }),
  }),

  limit: ({ resetsAt }) => ({
    headers: resetsAt && {
      'x-codex-primary-used-percent': 100,
      'x-codex-primary-window-minutes': 300,
      'x-codex-primary-reset-at': resetsAt,
      'x-codex-secondary-used-percent': 40,
      'x-codex-secondary-window-minutes': 10080,
      'x-codex-secondary-reset-at': resetsAt + 86400,
    },
    body: {
      error: {
        type: 'usage_limit_reached',
        message: 'The usage limit has been reached',
        plan_type: 'plus',
        resets_at: resetsAt,
      },
    },
  }),

  async stream({ blocks, tokens }, out) {
    const id = newId('resp');
    out.event('response.created', { response: { id } });
    for (const [output_index, block] of blocks.entries()) {
      const item_id = newId('item');
      const item = (stage, fields) =>
        out.event(`response.output_item.${stage}`, {
          output_index,
          item: { id: item_id, ...fields },
        });
      const play = (type, position) =>
        out.play(block, (delta) =>
          out.event(`response.${type}.delta`, { item_id, output_index, [position]: 0, delta }),
        );
      const text = block.deltas?.join('');
      if (block.type === 'call') {
        const call = {
          type: 'function_call',
          call_id: newId('call'),
          name: block.name,
          namespace: block.namespace,
        };
        item('added', { ...call, arguments: '' });
        item('done', { ...call, arguments: JSON.stringify(block.args) });
      } else if (block.type === 'thinking') {
        item('added', { type: 'reasoning', summary: [] });
        await play('reasoning_summary_text', 'summary_index');
        item('done', { type: 'reasoning', summary: [{ type: 'summary_text', text }] });
      } else {
        item('added', { type: 'message', role: 'assistant', content: [] });
        await play('output_text', 'content_index');
        item('done', {
          type: 'message',
          role: 'assistant',
          content: [{ type: 'output_text', text }],
        });
      }
    }
    const usage = {
      input_tokens: tokens.input + tokens.cached,
      input_tokens_details: { cached_tokens: tokens.cached },
      output_tokens: tokens.output,
      output_tokens_details: { reasoning_tokens: tokens.thought },
      total_tokens: tokens.input + tokens.cached + tokens.output,
    };
    out.event('response.completed', { response: { id, usage } });
  },
};

const gemini = {
  name: 'gemini',
  route: /:streamGenerateContent$/,

  read: (body) => ({
    system: textOf(body.systemInstruction?.parts),
    tools: (body.tools ?? [])
      .flatMap((tool) => tool.functionDeclarations ?? [])
      .map(({ name }) => ({ name })),
    messages: body.contents.flatMap((content) =>
      content.parts.flatMap(({ text, functionResponse, inlineData }) => {
        if (inlineData) return [image('user', inlineData.mimeType)];
        const result = functionResponse?.response;
        if (result) return [{ role: 'tool', text: result.output ?? JSON.stringify(result) }];
        return text === undefined
          ? []
          : [{ role: content.role === 'model' ? 'assistant' : 'user', text }];
      }),
    ),
  }),

  // With a reset it is a Google account's quota, and without one an API key's for the day.
  limit({ secondsLeft }) {
    const refusal = (message, type, fields) => {
      const details = [{ '@type': `type.googleapis.com/google.rpc.${type}`, ...fields }];
      return { body: { error: { code: 429, status: 'RESOURCE_EXHAUSTED', message, details } } };
    };
    if (!secondsLeft)
      return refusal('You exceeded your current quota.', 'QuotaFailure', {
        violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
      });
    const minutes = Math.floor(secondsLeft / 60);
    const wait = `${Math.floor(minutes / 60)}h${minutes % 60}m${secondsLeft % 60}s`;
    return refusal(
      `You have exhausted your capacity on this model. Your quota will reset after ${wait}.`,
      'ErrorInfo',
      { reason: 'QUOTA_EXHAUSTED', domain: 'cloudcode-pa.googleapis.com' },
    );
  },

  async stream({ blocks, tokens }, out) {
    const content = (part) => ({ role: 'model', parts: [part] });
    const send = (part) => out.data({ candidates: [{ content: content(part) }] });
    for (const block of blocks) {
      if (block.type === 'call') send({ functionCall: { name: block.name, args: block.args } });
      else if (block.type === 'thinking') send({ text: block.deltas.join(''), thought: true });
      else await out.play(block, (text) => send({ text }));
    }
    out.data({
      candidates: [{ content: content({ text: '' }), finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: tokens.input + tokens.cached,
        cachedContentTokenCount: tokens.cached,
        candidatesTokenCount: tokens.output - tokens.thought,
        thoughtsTokenCount: tokens.thought,
        totalTokenCount: tokens.input + tokens.cached + tokens.output,
      },
    });
  },
};

export const APIS = [anthropic, openai, gemini];
