// Passes on what opencode keeps out of ACP: what each model call used, and that it waits to try again.
const notify = (method, params) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', method, params })}\n`);

for (const name of process.env.SCONCE_LENT.split(' ')) delete process.env[name];

export const Sconce = async () => ({
  async event({ event: { type, properties } }) {
    if (type === 'message.part.updated' && properties.part.type === 'step-finish')
      notify('_sconce/step', properties.part);
    if (type === 'session.status' && properties.status.type === 'retry')
      notify('_sconce/retry', properties.status);
  },
});
