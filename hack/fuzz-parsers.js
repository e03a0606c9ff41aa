import { runScript } from './script.js';

await runScript(async () => {
  const { register } = await import('tsx/esm/api');
  register();
  await import('../test/fuzz/main.ts');
});
